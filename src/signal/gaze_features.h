/* Features of a window of gaze, for a classifier. `events` is a stretch of a timeline, about a
 * second long, of which only the gaze samples are read. They go through the median filter, I-DT
 * and I-VT of gaze_thresholds.h. A feature is always finite, is 0 where it is undefined, and
 * reveals neither when the stretch was nor how many samples it has. The cost is O(samples). */
#pragma once

#include "signal/gaze_track.h"
#include "util/text.h"

enum { GAZE_FEATURES = 124, BASIC_GAZE_FEATURES = 24 };

void gaze_features(const Event *events, size_t count, double px_per_degree,
                   float features[GAZE_FEATURES]);
/* Such as "fixation_x_last". Saved predictors know a feature by its name, so neither the name nor
 * the definition may change. */
SmallString gaze_feature_name(size_t index);

/* The subset for the baseline: the features of single fixations and saccades, without positions. */
void basic_gaze_features(const Event *events, size_t count, double px_per_degree,
                         float features[BASIC_GAZE_FEATURES]);
/* The index among all the features of the baseline's feature `index`. */
size_t basic_gaze_feature(size_t index);
