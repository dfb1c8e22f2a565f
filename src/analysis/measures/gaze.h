/* The fixations, pursuit and saccades of a study's sessions, or the dwells and moves of their
 * mouse. Nothing is cached: each call reads the sessions' events and runs the detector. */
#pragma once

#include "analysis/measures/visual_angle.h"
#include "signal/gaze_looks.h"

/* The screen that is assumed for gaze logged in fractions of a screen of unknown size. */
enum { ASSUMED_SCREEN_WIDTH = 1920, ASSUMED_SCREEN_HEIGHT = 1080 };

typedef struct {
    GazeDetector detector;
    ViewingGeometry geometry;
} GazeSettings;

/* The settings that are stored with the areas of interest, or else the defaults. */
GazeSettings gaze_settings_load(Workspace *workspace);

/* The session's screen in pixels, or else the assumed one. */
ScreenBounds session_screen_or_assumed(const Session *session);

/* One session's events, in order. */
typedef struct {
    const Session *session;
    GArray *events;      /* of GazeEvent */
    GArray *looks;       /* of Look */
    bool finds_pursuit;  /* the detector tells pursuit from fixation */
    bool in_fractions;   /* the positions are fractions of the screen, and not pixels */
    bool of_mouse;       /* the events are those of mouse_dwells() */
    bool assumed_screen; /* the detector ran on the assumed screen */
} Scanpath;

/* Detects the gaze events of one session. The caller clears the result. */
Scanpath scanpath_of_gaze(const Session *session, const Timeline *timeline, GazeDetector detector,
                          double px_per_degree);
/* Adds a note, once, if the scanpath was detected on an assumed screen. */
void note_assumed_screen(Result *notes, const Scanpath *scanpath);
void scanpath_clear(Scanpath *scanpath);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scanpath, scanpath_clear)

/* An array of Scanpath, for the sessions that have any event, which the caller frees. `channel` is
 * CHANNEL_GAZE or CHANNEL_MOUSE, and only gaze uses the settings. `notes` gets what had to be
 * assumed. */
GArray *study_scanpaths(const Study *study, Channel channel, GazeSettings settings, Result *notes,
                        GError **error);

/* Sums over some scanpaths, such as one participant's. */
typedef struct {
    const char *participant;
    double sessions;
    double counts[GAZE_UNKNOWN]; /* by GazeKind */
    double fixation_ms, saccade_amplitude;
    double pursuit_ms; /* this and the count of pursuits are NaN if the detector finds none */
} GazeTotals;

void gaze_totals_add(GazeTotals *totals, const Scanpath *scanpath);

/* Of the time in fixation or pursuit. */
static inline double gaze_pursuit_share(const GazeTotals *totals)
{
    return totals->pursuit_ms / (totals->pursuit_ms + totals->fixation_ms);
}

/* An array of GazeTotals, one for each participant in order of appearance, that the caller frees.
 */
GArray *scanpath_totals(const GArray *scanpaths);
