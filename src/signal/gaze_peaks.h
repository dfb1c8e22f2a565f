/* The default gaze detector. It finds each saccade from its peak of speed, sets apart the wobble
 * after it, and trims what the eyelid disturbs either side of a blink. Its thresholds rise with the
 * track's noise. It costs O(points). */
#pragma once

#include "signal/gaze_events.h"

/* Gives each point of an unfiltered track a kind. GAZE_FIXATION stands for any rest, however short,
 * and GAZE_BLINK for the disturbed edge of any break. */
void gaze_peaks_classify(const GazeTrack *track, GazeKind *kinds);
