#include "analysis/goals/goal_scores.h"

#include "util/string_table.h"
#include "util/text.h"

#include <math.h>

enum { BY_TRUTH = 1, BY_GROUP = 2, BY_ROUTE = 4 };

/* For each session, how many have the same as it of all that `fields` names, itself included. The
 * caller frees the array. */
static double *count_alike(const GArray *sessions, unsigned fields)
{
    g_autoptr(StringTable) keys = string_table_new();
    g_autofree uint32_t *cells = g_new0(uint32_t, sessions->len + 1);
    g_autofree size_t *sizes = g_new0(size_t, sessions->len + 1);
    for (size_t i = 0; i < sessions->len; i++) {
        GradedSession own = g_array_index(sessions, GradedSession, i);
        cells[i] = string_table_add(
            keys, small_printf("%u %u %u", fields & BY_TRUTH ? own.truth : 0,
                               fields & BY_GROUP ? own.group : 0, fields & BY_ROUTE ? own.route : 0)
                      .text);
        sizes[cells[i]]++;
    }
    double *alike = g_new0(double, sessions->len + 1);
    for (size_t i = 0; i < sessions->len; i++)
        alike[i] = (double)sizes[cells[i]];
    return alike;
}

GroupingScore b_cubed(const GArray *sessions)
{
    g_autofree double *in_both = count_alike(sessions, BY_TRUTH | BY_GROUP);
    g_autofree double *in_group = count_alike(sessions, BY_GROUP);
    g_autofree double *in_truth = count_alike(sessions, BY_TRUTH);
    double precision = 0;
    double recall = 0;
    for (size_t i = 0; i < sessions->len; i++) {
        precision += in_both[i] / in_group[i];
        recall += in_both[i] / in_truth[i];
    }
    precision /= sessions->len;
    recall /= sessions->len;
    return (GroupingScore){precision, recall, 2 * precision * recall / (precision + recall)};
}

/* The pairs that agree in the fields, and not in their routes. */
static uint64_t pairs_alike(const GArray *sessions, unsigned fields)
{
    g_autofree double *alike = count_alike(sessions, fields);
    g_autofree double *same_route = count_alike(sessions, fields | BY_ROUTE);
    uint64_t ordered = 0;
    for (size_t i = 0; i < sessions->len; i++)
        ordered += (uint64_t)(alike[i] - same_route[i]);
    return ordered / 2;
}

PairCounts count_pairs(const GArray *sessions)
{
    return (PairCounts){pairs_alike(sessions, BY_GROUP), pairs_alike(sessions, BY_TRUTH),
                        pairs_alike(sessions, BY_GROUP | BY_TRUTH)};
}

static double share(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : NAN;
}

GroupingScore pair_score(PairCounts pairs)
{
    return (GroupingScore){share(pairs.right, pairs.found), share(pairs.right, pairs.wanted),
                           share(2 * pairs.right, pairs.found + pairs.wanted)};
}

static size_t count_distinct(const GArray *sessions, unsigned fields)
{
    g_autofree double *alike = count_alike(sessions, fields);
    double distinct = 0;
    for (size_t i = 0; i < sessions->len; i++)
        distinct += 1 / alike[i];
    return (size_t)llround(distinct);
}

size_t count_truths(const GArray *sessions)
{
    return count_distinct(sessions, BY_TRUTH);
}

size_t count_groups(const GArray *sessions)
{
    return count_distinct(sessions, BY_GROUP);
}
