/* Exact search among vectors of length one, by matrix products on a device of its own. They are
 * held as 16-bit integers, which moves a cosine by less than 1e-4. */
#pragma once

#include "util/job.h"

typedef int16_t VectorElement;

void vector_quantize(const float *vector, size_t width, VectorElement *rounded);

typedef struct VectorIndex VectorIndex;

/* Copies the rows. About `expected` others will be compared with them, at most `at_once` at a time.
 */
VectorIndex *vector_index_new(const VectorElement *rows, size_t count, size_t width, size_t at_once,
                              size_t expected, Job *job, GError **error);
void vector_index_free(VectorIndex *vectors);

/* For each of `count` others, fills in a row of its cosines with the first `among` vectors. */
void vector_index_compare(VectorIndex *vectors, const VectorElement *others, size_t count,
                          size_t among, float *cosines);
/* Whether the comparisons so far can be trusted. */
bool vector_index_check(const VectorIndex *vectors, GError **error);
