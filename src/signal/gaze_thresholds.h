/* Detectors with fixed thresholds in degrees and milliseconds: I-DT, and the two of the intent
 * paper (Zhang et al., Predicting Next Actions and Latent Intents during Text Formatting). Each
 * takes a track that has been through the median filter, and returns an array of GazeRun that the
 * caller frees. They work apart, so a fixation of one can hold a saccade of another. */
#pragma once

#include "signal/gaze_track.h"

/* A median of seven samples at 300 Hz. */
#define PAPER_MEDIAN_RADIUS_MS 10
#define PAPER_MIN_FIXATION_MS 100

/* I-DT (see idt.h): 100 ms or more whose x range plus y range is at most a degree. */
GArray *idt_fixations(const GazeTrack *track);
/* What the paper calls I-DT: 100 ms or more in which no point is over a degree from the one before.
 * Above 300 Hz, that is the one a 300th of a second before. The gaze features, and so every saved
 * predictor, rest on this rule. */
GArray *paper_idt_fixations(const GazeTrack *track);
/* I-VT: 20 to 200 ms in which each point is reached at over 10 degrees a second, or with an
 * acceleration that would gain as much in a 300th of a second. */
GArray *ivt_saccades(const GazeTrack *track);
