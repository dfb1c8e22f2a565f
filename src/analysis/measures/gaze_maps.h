/* The points from which a scan path and a heat map are drawn. */
#pragma once

#include "analysis/measures/gaze.h"

typedef struct {
    double x, y;     /* in the unit of the session's screen */
    double dwell_ms; /* NaN for a point that is not drawn */
    size_t event;    /* in a path: the index of the event that the point belongs to */
} DwellPoint;

typedef struct {
    /* The first session's screen or, unless every session's is known, the extent of the points. */
    ScreenBounds screen;
    GArray *points; /* of DwellPoint; empty if there is nothing to draw */
} GazeMap;

/* A point for each event, in order, of which the fixations are drawn. So are the two ends of a
 * mouse's path if it was moving there; a path of one move therefore has two points. A pursuit has
 * several points along its way, each with a dwell of 0. */
GazeMap gaze_map_path(const Scanpath *scanpath);
/* The fixations and pursuit of an array of Scanpath, summed in the bins of a fine grid. Screens of
 * known size are scaled to the first. */
GazeMap gaze_map_heat(const GArray *all);
void gaze_map_clear(GazeMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GazeMap, gaze_map_clear)
