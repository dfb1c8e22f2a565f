/* Dispersion-threshold identification (Salvucci and Goldberg 2000): finds where a pointer or a
 * gaze rests. It costs O(samples) however many share one time. */
#pragma once

#include "util/error.h"

typedef struct {
    int64_t time_us; /* never falls from one sample to the next */
    double x, y;
} PositionSample;

/* Samples `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} SampleRange;

/* The stretches of at least `duration_us` whose x range plus y range is at most `dispersion`, in
 * order: an array of SampleRange that the caller frees. One may start where the one before it ends.
 */
GArray *idt_find(const PositionSample *samples, size_t count, int64_t duration_us,
                 double dispersion);
/* Sets `resting[i]` for each sample in such a stretch, and clears it for the others. */
void idt_mark(const PositionSample *samples, size_t count, int64_t duration_us, double dispersion,
              bool *in_fixation);
