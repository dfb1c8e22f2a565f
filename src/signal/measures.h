/* Typing and pointing measures. Add one or more sessions to a MeasureSums, and then read the
 * measures from it; so they can describe a session, or any group of sessions. Adding costs
 * O(events). */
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
    MEASURE_RAGE_CLICKS,
    MEASURE_DEAD_CLICKS,
    MEASURE_BACKS,
    /* The keys, clicks, path and backs above are totals. These are their means over the sessions
     * that have a figure. */
    MEASURE_KEYS_PER_SESSION,
    MEASURE_CLICKS_PER_SESSION,
    MEASURE_PATH_PX_PER_SESSION,
    MEASURE_RAGE_CLICKS_PER_SESSION,
    MEASURE_DEAD_CLICKS_PER_SESSION,
    MEASURE_BACKS_PER_SESSION,
    /* The rest are figures of one session. For several sessions, each is their mean. */
    MEASURE_WPM,
    MEASURE_IKI_MS,
    MEASURE_ROLLOVER,
    MEASURE_CORRECTIONS,
    MEASURE_ERROR_RATE,
    MEASURE_KSPC,
    MEASURE_BURSTS,
    MEASURE_BURST_KEYS,
    MEASURE_BURST_MS,
    MEASURE_MAD_PX,
    MEASURE_AUC,
    MEASURE_X_FLIPS,
    MEASURE_INITIATION_MS,
    MEASURE_IDLE_MS,
    MEASURE_PEAK_PX_PER_S,
    MEASURE_DURATION_MS,
    MEASURES,
    FIRST_AVERAGED_MEASURE = MEASURE_WPM,
} Measure;

/* A sum over sessions, and the number of sessions whose logs can give its figure. */
typedef struct {
    double total, sessions;
} SessionTotal;

/* Starts as zero. */
typedef struct {
    double sessions;
    /* Sessions that have a key press, a mouse event, and a mouse path. */
    double key_sessions, mouse_sessions, path_sessions;
    double keys;                  /* presses, without auto-repeat */
    double timed_keys, typing_ms; /* presses in sessions with times, and the time they span */
    double holds, held_ms;        /* presses with a known hold time, and its sum */
    double active_ms;             /* from each session's first event to its last */
    double pauses, paused_ms;
    double clicks, path_px;
    /* For the least-squares fit of Fitts's law: the number of aimed movements, and sums over
     * their index of difficulty x and their time y. */
    double movements, x, y, xx, xy, yy;
    SessionTotal rage_clicks, dead_clicks, backs; /* measures_add() leaves these to its caller */
    SessionTotal means[MEASURES - FIRST_AVERAGED_MEASURE];
    /* Sessions with a mouse path that look like a trial of mouse tracking: one short movement to a
     * response. */
    double trial_sessions;
} MeasureSums;

enum { DEFAULT_PAUSE_MS = 2000 };

/* What measuring a session needs besides its events. All but the first may be NaN. */
typedef struct {
    double pause_ms;   /* the shortest gap that is a pause */
    double characters; /* the length of the text that was left when typing ended */
    double error_rate; /* of that text */
    double duration_ms;
} MeasureInputs;

void measures_add(MeasureSums *sums, const Timeline *timeline, MeasureInputs inputs);
/* NaN if the logs cannot give the measure. */
double measure_value(const MeasureSums *sums, Measure measure);
