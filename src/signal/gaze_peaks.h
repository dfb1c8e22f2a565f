/* The default gaze detector, which uses adaptive velocity thresholds. It finds each saccade from
 * its peak velocity, separates the post-saccadic oscillation (PSO) after it, and trims the
 * samples that the eyelid disturbs on either side of a blink. The thresholds rise with the
 * track's noise. The cost is O(points). */
#pragma once

#include "signal/gaze_events.h"

/* Sets `kinds`, one for each point of an unfiltered track. GAZE_FIXATION stands for any
 * stillness, however short, and GAZE_BLINK for the disturbed edge of any break. */
void gaze_peaks_classify(const GazeTrack *track, GazeKind *kinds);
