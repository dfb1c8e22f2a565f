/* Turns the coordinates in a table's rows into pixels of the session's screen. It averages two
 * eyes, marks lost gaze samples, and applies what a dialect says about units and axes. */
#pragma once

#include "import/table/schema.h"

typedef struct {
    double x, y; /* NaN for a lost sample */
} ScreenPoint;

/* The mean of the eyes that are not lost. */
ScreenPoint eyes_mean(ScreenPoint one, ScreenPoint other);

/* Notes how many gaze samples are lost, if any are, followed by the text `more`. */
void note_lost_gaze(EventSink *sink, uint64_t lost, uint64_t samples, const char *more);

/* What is carried from one row to the next. It starts as zeros. */
typedef struct {
    const PendingSession *session; /* of the last row */
    ScreenPoint mouse;             /* the last position of the mouse */
    ScreenPoint eyes[2];           /* each eye's last sample, if eyes have separate rows */
    int64_t eye_times_us[2];
    uint64_t samples, lost;   /* of gaze, in the whole file */
    const char *gaze_heading; /* of x, once a sample has been read with a dialect */
    bool gaze_in_fractions;   /* by that heading */
} CoordinateState;

/* Converts the position of a row's event. A bad cell fails with `problem`. */
bool coordinates_convert(CoordinateState *state, const TableSchema *schema, const RawRow *row,
                         EventSink *sink, PendingSession *pending, Event *event, GError **problem);
/* Turns a position in `places` into pixels, giving the session the dialect's screen if it has
 * none. */
void coordinates_scale(const Dialect *dialect, Places places, EventSink *sink,
                       PendingSession *pending, Event *event);
