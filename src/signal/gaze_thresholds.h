/* Gaze detectors with fixed thresholds in degrees and milliseconds: I-DT, and the two of the
 * intent paper (Zhang et al., Predicting Next Actions and Latent Intents during Text
 * Formatting), which names starting in PAPER_ refer to. Each takes a median-filtered track, and
 * returns an array of GazeRun that the caller frees. They are independent, so a fixation of one
 * can contain a saccade of another. */
#pragma once

#include "signal/gaze_track.h"

/* A median of seven samples at 300 Hz. */
#define PAPER_MEDIAN_RADIUS_MS 10
#define PAPER_MIN_FIXATION_MS 100

/* I-DT (see idt.h): 100 ms or more whose x range plus y range is at most a degree. */
GArray *idt_fixations(const GazeTrack *track);
/* What the intent paper calls I-DT: 100 ms or more in which no point is over a degree from the
 * point before. Above 300 Hz, "before" is a 300th of a second before. The gaze features, and so
 * every saved predictor, depend on this rule. */
GArray *paper_idt_fixations(const GazeTrack *track);
/* I-VT (velocity threshold): 20 to 200 ms in which each point is reached at over 10 degrees per
 * second, or with an acceleration that would gain as much in a 300th of a second. */
GArray *ivt_saccades(const GazeTrack *track);
