/* The measures of one fixation, saccade or other run of gaze points. */
#pragma once

#include "signal/gaze_track.h"

typedef struct {
    double duration_ms;
    double x, y;       /* the mean place, in pixels */
    double dispersion; /* x range plus y range, in degrees */
    double dx, dy;     /* degrees from where it starts to where it ends */
    double amplitude;  /* the length of that */
    double peak_speed; /* degrees a second */
} GazeMetrics;

/* The run is not empty. A `movement` starts from the point before its first, if no break lies
 * between: at 30 Hz a whole saccade can fall between two samples. */
GazeMetrics gaze_metrics(const GazeTrack *track, GazeRun run, bool movement);
