/* A session's whole mouse path as mouse-tracking studies treat it: time-normalised to 101 points,
 * and measured as the R package mousetrap does (Kieslich and Henninger, 2017). */
#pragma once

#include "data/event.h"

enum { TRAJECTORY_POINTS = 101 };

typedef struct {
    float x[TRAJECTORY_POINTS], y[TRAJECTORY_POINTS];
} Trajectory;

/* The path in fractions of the screen. Interpolates linearly between the logged positions. Without
 * times, the events count as evenly spaced. Returns false if there are fewer than two positions. */
bool trajectory_read(const Timeline *timeline, ScreenBounds screen, Trajectory *trajectory);
/* The mean Euclidean distance between corresponding points. */
double trajectory_distance(const Trajectory *a, const Trajectory *b);

/* The path in pixels from its start, with y up, mirrored so that it ends up and to the left. */
bool trajectory_read_remapped(const Timeline *timeline, Trajectory *trajectory);

/* Each is NaN if the log cannot give it. A deviation is from the straight line between the start
 * and the end, and is positive to the right of the remapped path: towards the other option. */
typedef struct {
    double mad_px;        /* the maximum absolute deviation, with its sign */
    double auc;           /* the signed area between the path and the line, in square pixels */
    double x_flips;       /* changes of horizontal direction */
    double initiation_ms; /* from the session's first event until the mouse leaves its start */
    double idle_ms;       /* all the time that it does not move */
    double peak_px_per_s;
} TrajectoryMeasures;

TrajectoryMeasures trajectory_measure(const Timeline *timeline);
