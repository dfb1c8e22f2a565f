/* I-DT, dispersion-threshold identification (Salvucci and Goldberg 2000): finds the fixations of
 * a gaze or a pointer. The cost is O(samples), however many share one time. */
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

/* The fixations: ranges of at least `duration_us` whose x range plus y range is at most
 * `dispersion`. Returns an array of SampleRange, in order, that the caller frees. A fixation may
 * start where the one before it ends. */
GArray *idt_find(const PositionSample *samples, size_t count, int64_t duration_us,
                 double dispersion);
/* Sets `in_fixation[i]` for each sample in such a fixation, and clears it for the others. */
void idt_mark(const PositionSample *samples, size_t count, int64_t duration_us, double dispersion,
              bool *in_fixation);
