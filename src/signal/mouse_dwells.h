/* A mouse's path as dwells and the moves between them, to be listed and drawn as gaze is. A
 * mouse logs nothing while it lies still, so silence is a dwell here, whereas for gaze it is a
 * gap. */
#pragma once

#include "signal/gaze_events.h"

/* An array of GazeEvent that the caller frees. A GAZE_FIXATION is a dwell: 100 ms or more, or a
 * button event, within 20 pixels of where it began. A GAZE_SACCADE is a move from or to a dwell.
 * The metrics are in pixels, and give only the duration, the last position, the amplitude and,
 * for a move, the displacement. */
GArray *mouse_dwells(const Timeline *timeline);
