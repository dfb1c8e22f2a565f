/* Puts a continuous feature's values into bins, for the learners that grow trees from histograms.
 */
#pragma once

#include <stddef.h>

enum {
    BINNED_AT_ONCE = 64
}; /* rows, which stay in the cache while each column is binned in turn */

/* The first bin whose threshold is at least `value`, by binary search without a branch. The last
 * bin takes all that is above the others. `count` is a constant power of two. */
static inline size_t bin_of(float value, const float *thresholds, size_t count)
{
    size_t bin = 0;
#pragma GCC unroll 8
    for (size_t step = count / 2; step > 0; step /= 2)
        bin += step * (value > thresholds[bin + step - 1]);
    return bin;
}
