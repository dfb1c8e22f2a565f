/* A flat index for exact (brute-force) cosine search among unit vectors, by matrix products on its
 * own device. Vectors are quantized to 16-bit integers, which changes a cosine by less than
 * 1e-4. */
#pragma once

#include "util/job.h"

typedef int16_t VectorElement;

void vector_quantize(const float *vector, size_t width, VectorElement *quantized);

typedef struct VectorIndex VectorIndex;

/* Copies `count` rows of `width` elements. `max_batch` is the most queries in one comparison, and
 * `expected_queries` estimates their total, for choosing a device. The caller frees the index. */
VectorIndex *vector_index_new(const VectorElement *rows, size_t count, size_t width,
                              size_t max_batch, size_t expected_queries, Job *job, GError **error);
void vector_index_free(VectorIndex *index);

/* For each of `count` queries, writes a row of its cosines with the first `among` vectors. */
void vector_index_compare(VectorIndex *index, const VectorElement *queries, size_t count,
                          size_t among, float *cosines);
/* Fails if the device has failed, in which case the cosines so far are invalid. */
bool vector_index_check(const VectorIndex *index, GError **error);
