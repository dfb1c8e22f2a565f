/* Runs of `length` tokens, in arrays of char * that hold no spaces. */
#pragma once

#include "util/error.h"

size_t ngrams_count(const GPtrArray *tokens, size_t length);
/* How many runs the two have in common. Each counts as often as it occurs in the one that has
 * fewer of it. */
size_t ngrams_shared(const GPtrArray *a, const GPtrArray *b, size_t length);
