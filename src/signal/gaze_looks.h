/* Where the gaze lay, and for how long: its fixations, and its smooth pursuit in pieces that are
 * short enough to have one position. Heat maps and areas of interest are measured from these. */
#pragma once

#include "signal/gaze_events.h"

typedef struct {
    GazeKind kind;           /* GAZE_FIXATION or GAZE_PURSUIT */
    bool continues;          /* it is a later piece of one pursuit */
    bool after_gap;          /* since the look before, the gaze was lost for longer than a blink */
    double start_ms, end_ms; /* of its first and last sample */
    double duration_ms;
    double x, y; /* the centroid, in the track's unit */
} Look;

/* An array of Look, in order, that the caller frees. `events` (GazeEvent) are those of the track,
 * which may be NULL if none is a pursuit. Costs O(points). */
GArray *gaze_looks(const GazeTrack *track, const GArray *events);
