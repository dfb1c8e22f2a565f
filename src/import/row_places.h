/* The places in a table's rows: two eyes, lost samples, and what a dialect says of their units. */
#pragma once

#include "import/layout.h"

typedef struct {
    double x, y; /* NaN if it is lost */
} Spot;

/* The mean of the eyes that are not lost. */
Spot eyes_join(Spot one, Spot other);

/* Says so if any are, followed by `more`. */
void note_lost_gaze(Collector *collector, uint64_t lost, uint64_t samples, const char *more);

/* What earlier rows have left. It starts as zeros. */
typedef struct {
    const Draft *draft;
    Spot mouse;
    Spot eyes[2]; /* the latest of each, where they take turns */
    int64_t eye_times_us[2];
    uint64_t samples, lost; /* of gaze, in the whole file */
} RowPlaces;

/* Turns the places of a row's event into pixels of its session's screen. */
bool row_places_read(RowPlaces *places, const Layout *layout, const RawRow *row,
                     Collector *collector, Draft *draft, Event *event, GError **problem);
