/* The design of a comparison between groups of sessions, whose unit is the participant: who is in
 * which groups, and whether the groups are of the same people.
 *
 * Call group_design_new(), read variables over its `cells`, and pass each to group_design_test().
 */
#pragma once

#include "analysis/measures/variables.h"
#include "stats/mean_tests.h"

enum { MAX_COMPARED_GROUPS = 26 };

typedef struct {
    size_t groups;
    bool same_people;
    StringTable *participants; /* of the sessions that are in exactly one group */
    Partition cells;           /* one for each participant and group; see group_design_cell() */
    size_t shared_sessions;    /* left out, since they are in more than one group */
    /* Left out: of the same people, those who lack a group; otherwise those in several. */
    size_t excluded_participants;
    size_t empty_group; /* one that has no session left, or SIZE_MAX */
} GroupDesign;

static inline size_t group_design_cell(const GroupDesign *design, size_t participant, size_t group)
{
    return participant * design->groups + group;
}

/* `members` has, for each group, a flag for each session (bool *). The groups are of the same
 * people if at least as many are in all the groups as in only one, or if some group has nobody of
 * its own. The caller clears the result. */
GroupDesign group_design_new(const Selection *selection, const GPtrArray *members);
void group_design_clear(GroupDesign *design);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupDesign, group_design_clear)

/* One variable, tested. */
typedef struct {
    const Variable *variable;
    size_t groups;
    GArray *values[MAX_COMPARED_GROUPS];       /* of double, one for each participant */
    GArray *participants[MAX_COMPARED_GROUPS]; /* of uint32_t: whose those are */
    MeanTest test;
    double p_adjusted;
} VariableTest;

static inline DataSample variable_test_sample(const VariableTest *test, size_t group)
{
    return sample_of_array(test->values[group]);
}

/* Tests each variable that every group has a value of, and corrects the parametric tests for their
 * number by Holm's method. Of the same people, only those count who have a value in every group.
 * Returns an array of VariableTest that borrows the variables. It is incomplete if the job is
 * cancelled. The caller frees it. */
GArray *group_design_test(const GroupDesign *design, const GPtrArray *variables, Job *job);

typedef struct {
    size_t a, b;
    MeanTest test;
    double p_adjusted;
} PairTest;

/* The post hoc t-tests between all pairs of groups, with Holm's correction among them. An array of
 * PairTest that the caller frees. */
GArray *variable_test_pairs(const VariableTest *test, bool same_people);
