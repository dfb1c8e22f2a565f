/* How far apart the mouse trajectories (see signal/trajectory.h) of groups of sessions lie. Every
 * pair of sessions is compared, so the cost is quadratic in their number. */
#pragma once

#include "analysis/study.h"

typedef struct {
    size_t a, b;     /* the two groups, by number; the same one for the distance within a group */
    double pairs;    /* of sessions */
    double mean, sd; /* over those pairs, with the screen as the unit square */
} GroupDistance;

/* `values` names the group of each session of the study, or is NULL for a session to leave out.
 * Adds the names to `groups`, sorted. Returns an array of GroupDistance that the caller frees:
 * first between groups, then within each, wherever there is a pair. Fails if the job is cancelled.
 */
GArray *trajectory_distances(const Study *study, const char *const *values, StringTable *groups,
                             GError **error);
