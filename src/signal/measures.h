/* Typing and pointing measures. Sessions are added to a tally, so that one can stand for a session
 * or for all of a participant's. */
#pragma once

#include "data/event.h"

typedef enum {
    MEASURE_KEYS,
    MEASURE_HOLD_MS,
    MEASURE_KEYS_PER_MINUTE,
    MEASURE_PAUSES_PER_MINUTE,
    MEASURE_PAUSED_SHARE,
    MEASURE_CLICKS,
    MEASURE_PATH_PX,
    MEASURE_FITTS_A_MS,
    MEASURE_FITTS_B_MS,
    MEASURE_FITTS_R2,
    /* Keys, clicks and path above are totals. These are means over the sessions that have each. */
    MEASURE_KEYS_PER_SESSION,
    MEASURE_CLICKS_PER_SESSION,
    MEASURE_PATH_PX_PER_SESSION,
    MEASURES,
} Measure;

/* Starts as zero. */
typedef struct {
    double sessions;
    double key_sessions, mouse_sessions,
        path_sessions; /* those with a key press, a mouse event, a path */
    double keys, timed_keys, typing_ms;
    double holds, held_ms;
    double active_ms, pauses, paused_ms;
    double clicks, path_px;
    /* Of aimed movements: their number, and sums over their difficulty x and time y. */
    double movements, x, y, xx, xy, yy;
} MeasureSums;

void measures_add(MeasureSums *sums, const Timeline *timeline);
/* NaN where the logs cannot give it. */
double measure_value(const MeasureSums *sums, Measure measure);
