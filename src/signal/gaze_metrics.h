/* The metrics of one fixation, saccade or other run of gaze points. */
#pragma once

#include "signal/gaze_track.h"

typedef struct {
    double duration_ms;
    double x, y;       /* the centroid, in pixels */
    double dispersion; /* x range plus y range, in degrees */
    double dx, dy;     /* the displacement from start to end, in degrees */
    double amplitude;  /* the length of the displacement */
    double peak_speed; /* degrees per second */
} GazeMetrics;

/* The run must not be empty. A `movement` is measured from the point before its first, unless a
 * break lies between, because at 30 Hz a whole saccade can fall between two samples. */
GazeMetrics gaze_metrics(const GazeTrack *track, GazeRun run, bool movement);
