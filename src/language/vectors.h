/* Exact search among vectors of length one, by matrix products on a device of its own. They are
 * held as 16-bit integers, which moves a cosine by less than 1e-4. */
#pragma once

#include "base/job.h"

typedef int16_t Component;

void vector_round(const float *vector, size_t width, Component *rounded);

typedef struct Vectors Vectors;

/* Copies the rows. About `expected` others will be compared with them, at most `at_once` at a time.
 */
Vectors *vectors_new(const Component *rows, size_t count, size_t width, size_t at_once,
                     size_t expected, Job *job, GError **error);
void vectors_free(Vectors *vectors);

/* For each of `count` others, fills in a row of its cosines with the first `among` vectors. */
void vectors_compare(Vectors *vectors, const Component *others, size_t count, size_t among,
                     float *cosines);
/* Whether the comparisons so far can be trusted. */
bool vectors_check(const Vectors *vectors, GError **error);
