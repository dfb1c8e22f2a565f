/* Exact search among vectors of length one, by matrix products on a device of its own. They are
 * held as 16-bit integers, which moves a cosine by less than 1e-4. */
#pragma once

#include "base/error.h"

typedef int16_t Component;

void vector_round(const float *vector, size_t width, Component *rounded);

typedef struct Vectors Vectors;

/* Copies the rows. At most `at_once` others will be compared with them at a time. */
Vectors *vectors_new(const Component *rows, size_t count, size_t width, size_t at_once,
                     size_t threads, GError **error);
void vectors_free(Vectors *vectors);

/* For each of `count` others, fills in a row of its cosines with the first `among` vectors. */
void vectors_compare(Vectors *vectors, const Component *others, size_t count, size_t among,
                     float *cosines);
