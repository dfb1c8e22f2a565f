/* The mean mouse trajectory of each group of sessions. Every trajectory is time-normalised, moved
 * to one start and mirrored to end on the left (signal/trajectory.h). Each participant's
 * trajectories are averaged first, so that everyone counts alike. */
#pragma once

#include "analysis/measures/measures.h"
#include "signal/trajectory.h"

typedef struct {
    size_t sessions, participants; /* both are 0 if the group has no trajectory */
    double x[TRAJECTORY_POINTS], y[TRAJECTORY_POINTS]; /* in pixels, with y up */
    /* Half the width of their 95% t intervals over participants; NaN for one participant. */
    double x_margin[TRAJECTORY_POINTS], y_margin[TRAJECTORY_POINTS];
} MeanTrajectory;

/* One for each group. The caller frees the array. */
MeanTrajectory *mean_trajectories(const Study *study, Partition groups, GError **error);
