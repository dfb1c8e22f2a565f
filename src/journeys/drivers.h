/* What goes with reaching a goal: for each earlier action and each value of an attribute, a table
 * of two by two, with its odds ratio and Fisher's exact test. None of this shows a cause.
 *
 * Call drivers_new(), then drivers_add_attribute() for each attribute, and then drivers_test(). */
#pragma once

#include "journeys/pattern_matcher.h"

typedef struct {
    uint32_t action;         /* or NO_ACTION, for an attribute */
    const char *key, *value; /* an attribute's; borrowed from the Drivers */
    size_t sessions;         /* that have it */
    size_t reached;          /* of those */
    double rate_with, rate_without;
    double odds_ratio; /* with 1 added to each cell */
    double p, p_holm;  /* the second is corrected for all the tests */
} Driver;

typedef struct {
    GArray *items; /* of Driver. What too few sessions have or lack is left out. */
    size_t sessions, reached;
    GArray *runs; /* of MatchRun */
    /* By run: bit 0 if it reached the goal, and a further bit for each of the commonest actions
     * that mostly come after the goal, if it has that action. */
    uint32_t *outcomes;
    size_t outcome_count; /* of those bits */
    GStringChunk *strings;
} Drivers;

/* Counts the actions. Only those before the end of a session's first match count, or if the goal is
 * that something is absent, those before that thing. No action that the goal names does. The result
 * is incomplete if the job is cancelled. */
Drivers *drivers_new(PatternMatcher *goal, const Segment *segment, const Job *job);
void drivers_free(Drivers *drivers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drivers, drivers_free)

/* `value_of` has, by session id, an index into `values` or NO_STRING. Returns false, and adds
 * nothing, if the attribute just says again whether the goal was reached, or a later action taken.
 */
bool drivers_add_attribute(Drivers *drivers, const char *key, const uint32_t *value_of,
                           const StringTable *values);
/* Fills in the statistics, and sorts the strongest evidence first. */
void drivers_test(Drivers *drivers);
