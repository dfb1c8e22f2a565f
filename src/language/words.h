/* The words of a query or a summary. */
#pragma once

#include "base/error.h"

/* Runs of letters and digits, in lower case: an array of char * that the caller frees. */
GPtrArray *words_split(const char *text);
/* Whether an English word is too common to say what a text is about. */
bool word_is_common(const char *word);

/* An FTS5 query for any of the text's telling words, or for any of its words if none is telling;
 * NULL if it has none. Each word is quoted, so nothing in the text is syntax. The caller frees it.
 */
char *words_as_query(const char *text);
