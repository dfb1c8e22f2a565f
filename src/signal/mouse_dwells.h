/* A mouse's path as rests and the moves between them, to be listed and drawn as gaze is. A mouse
 * logs nothing while it lies still, so silence is a rest here, where for gaze it is a gap. */
#pragma once

#include "signal/gaze_events.h"

/* An array of GazeEvent that the caller frees. A GAZE_FIXATION is 100 ms or more, or a press of a
 * button, within 20 pixels of where it began, and a GAZE_SACCADE is the way from or to one. A
 * shape is in pixels, and has only its duration, its last place and its amplitude; a move's also
 * has how far across and down that place is from where the mouse set off. */
GArray *mouse_dwells(const Timeline *timeline);
