/* A window of gaze as numbers for a classifier; docs/gaze.md defines them. `events` is a stretch of
 * a timeline, about a second long, of which only the gaze samples are read. They go through the
 * paper's median filter, I-DT and I-VT. A feature is always finite, is 0 where it is undefined, and
 * tells neither when the stretch was nor how many samples it has. It costs O(samples). */
#pragma once

#include "signal/gaze_track.h"
#include "util/text.h"

enum { GAZE_FEATURES = 124, BASIC_GAZE_FEATURES = 24 };

void gaze_features(const Event *events, size_t count, double px_per_degree,
                   float features[GAZE_FEATURES]);
/* Such as "fixation_x_last". Saved predictors know a feature by its name, so neither the name nor
 * the definition may change. */
SmallString gaze_feature_name(size_t index);

/* The gaze feature baseline: those that measure single fixations and saccades, without places. */
void basic_gaze_features(const Event *events, size_t count, double px_per_degree,
                         float features[BASIC_GAZE_FEATURES]);
/* Which of all the features is the baseline's at `index`. */
size_t basic_gaze_feature(size_t index);
