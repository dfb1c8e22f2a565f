/* The tokenizers of the reference implementations of BLEU, METEOR and ROUGE. Each result is an
 * array of char * that the caller frees. An invalid byte counts as U+FFFD. */
#pragma once

#include "util/error.h"

/* By the rules of mteval-v13a, as in sacreBLEU: ASCII punctuation stands alone, except for
 * apostrophes, most hyphens, and stops and commas between digits. Case is kept. */
GPtrArray *tokens_13a(const char *text);
/* Like tokens_13a(), lower-cased as by Python's str.lower(), whatever the locale. */
GPtrArray *tokens_13a_lower(const char *text);
/* Runs of ASCII letters and digits, in lower case. Anything else only separates them. */
GPtrArray *tokens_ascii(const char *text);
