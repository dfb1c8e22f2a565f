/* The tables behind the scan path and the heat map. */
#pragma once

#include "data/result.h"
#include "signal/gaze_events.h"
#include "store/sessions.h"

/* One session's fixations and saccades, or its mouse's rests and moves. */
typedef struct {
    const Session *session;
    GArray *events; /* of GazeEvent */
    bool of_mouse;  /* the events are those of mouse_dwells() */
} Scan;

/* It has a row for each event, in their order; a mouse's only move has one for either end. */
void add_scan_path(Result *result, const char *title, const Scan *scan);
/* The time spent at each place. Screens of known sizes are scaled to the first. */
void add_heat_map(Result *result, const char *title, const Scan *scans, size_t count);
