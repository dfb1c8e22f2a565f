/* Counts n-grams of `length` tokens. Tokens are arrays of char *, and contain no spaces. */
#pragma once

#include "util/error.h"

size_t ngrams_count(const GPtrArray *tokens, size_t length);
/* The clipped count of shared n-grams: each counts as often as it occurs in the text that has
 * fewer of it. */
size_t ngrams_shared(const GPtrArray *a, const GPtrArray *b, size_t length);
