/* Tells smooth pursuit from fixation, in the gaze between saccades. Pursuit is gaze that keeps
 * moving until it has covered more than a fixation's drift can. As in Larsson et al. (2015),
 * stretches that go on in one direction after a catch-up saccade are judged together, by their
 * spatial range. The range that is needed rises with the track's noise. The cost is O(points). */
#pragma once

#include "signal/gaze_events.h"

/* `kinds` has one for each point of an unfiltered track, with saccades and blinks marked. Changes
 * GAZE_FIXATION to GAZE_PURSUIT where the gaze pursues. */
void gaze_pursuit_classify(const GazeTrack *track, GazeKind *kinds);
