/* Counts the goals of a study's sessions: how many have each, by which routes, and how they end. */
#pragma once

#include "analysis/study.h"
#include "store/goals.h"

/* How each of the study's sessions ended. */
typedef struct {
    Ending *of; /* by the session's place in the selection; NULL if only named events tell */
    char *rule; /* what counts as ending well, as a condition; NULL likewise */
} Outcomes;

/* The sessions that meet a condition end well, and all others badly. */
bool outcomes_by_condition(const Study *study, const char *condition, Outcomes *outcomes,
                           GError **error);
/* By an attribute such as `outcome`, if one has a value such as "success". */
Outcomes outcomes_by_attribute(const Study *study);
void outcomes_clear(Outcomes *outcomes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcomes, outcomes_clear)

typedef struct {
    size_t sessions;
    size_t judged, good; /* those whose ending is known, and those that ended well */
} EndingCounts;

/* NaN if no ending is known. */
static inline double success_rate(EndingCounts counts)
{
    return counts.judged > 0 ? (double)counts.good / (double)counts.judged : NAN;
}

typedef struct {
    uint32_t route;
    const Session *example; /* the first that ended well, or else the first */
    EndingCounts counts;
} RouteCount;

typedef struct {
    uint32_t goal;
    EndingCounts counts;
    size_t participants; /* that are known */
    GArray *routes;      /* of RouteCount: the shortest first, and among equals the commonest */
    /* Among the routes that have ended well, or among all if none has. NULL without routes. */
    const Session *shortest, *longest;
} GoalCount;

/* A GoalCount for each goal that some session of the study has, the commonest first. The caller
 * frees the array. */
GArray *goal_counts(const Study *study, const GoalTable *table, const Outcomes *outcomes);
