/* Grades a grouping of sessions against their true goals, from counts, without listing pairs. */
#pragma once

#include "util/error.h"

typedef struct {
    uint32_t truth, group, route; /* any numbers that are equal for equal things */
} GradedSession;

typedef struct {
    double precision, recall, f1; /* NaN where undefined */
} GroupingScore;

/* B-cubed (Bagga and Baldwin 1998): the mean over the sessions of the share of a session's group
 * that has its true goal, and of the share of its true goal that is in its group. `sessions` is of
 * GradedSession, here and below. */
GroupingScore b_cubed(const GArray *sessions);

/* Pairs of sessions whose routes differ. */
typedef struct {
    uint64_t found, wanted, right; /* in one group, with one true goal, and both */
} PairCounts;

PairCounts count_pairs(const GArray *sessions);
GroupingScore pair_score(PairCounts pairs);

/* How many distinct true goals, and groups, the sessions have. */
size_t count_truths(const GArray *sessions);
size_t count_groups(const GArray *sessions);
