/* The places in a table's rows: two eyes, lost samples, and what a dialect says of their units. */
#pragma once

#include "import/table/schema.h"

typedef struct {
    double x, y; /* NaN if it is lost */
} ScreenPoint;

/* The mean of the eyes that are not lost. */
ScreenPoint eyes_mean(ScreenPoint one, ScreenPoint other);

/* Says so if any are, followed by `more`. */
void note_lost_gaze(EventSink *sink, uint64_t lost, uint64_t samples, const char *more);

/* What earlier rows have left. It starts as zeros. */
typedef struct {
    const PendingSession *session;
    ScreenPoint mouse;
    ScreenPoint eyes[2]; /* the latest of each, where they take turns */
    int64_t eye_times_us[2];
    uint64_t samples, lost; /* of gaze, in the whole file */
} CoordinateState;

/* Turns the places of a row's event into pixels of its session's screen. */
bool coordinates_convert(CoordinateState *places, const TableSchema *schema, const RawRow *row,
                         EventSink *sink, PendingSession *pending, Event *event, GError **problem);
