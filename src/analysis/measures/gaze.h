/* The fixations and saccades of a study's sessions, or the dwells and moves of their mouse. Nothing
 * is cached: each call reads the sessions' events and runs the detector. */
#pragma once

#include "analysis/study.h"
#include "signal/gaze_events.h"

/* The screen that is assumed for gaze logged in fractions of a screen of unknown size. */
enum { ASSUMED_SCREEN_WIDTH = 1920, ASSUMED_SCREEN_HEIGHT = 1080 };

/* One session's events, in order. */
typedef struct {
    const Session *session;
    GArray *events;      /* of GazeEvent */
    bool of_mouse;       /* the events are those of mouse_dwells() */
    bool assumed_screen; /* the detector ran on the assumed screen */
} Scanpath;

/* Detects the gaze events of one session. The caller clears the result. */
Scanpath scanpath_of_gaze(const Session *session, const Timeline *timeline, GazeDetector detector,
                          double px_per_degree);
void scanpath_clear(Scanpath *scanpath);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanpath, scanpath_clear)

/* An array of Scanpath, for the sessions that have any event, which the caller frees. `channel` is
 * CHANNEL_GAZE or CHANNEL_MOUSE. Only gaze uses `detector`, and `px_per_degree`, which has a number
 * for each session of the study. */
GArray *study_scanpaths(const Study *study, Channel channel, GazeDetector detector,
                        const double *px_per_degree, GError **error);

/* Sums over the scanpaths of one participant. */
typedef struct {
    const char *participant;
    double sessions;
    double counts[GAZE_UNKNOWN]; /* by GazeKind */
    double fixation_ms, saccade_amplitude;
} GazeTotals;

/* An array of GazeTotals, in order of appearance, that the caller frees. */
GArray *scanpath_totals(const GArray *scanpaths);
