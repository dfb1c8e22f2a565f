/* The words of a query or a summary. */
#pragma once

#include "util/string_table.h"

/* Runs of letters and digits, in lower case: an array of char * that the caller frees. */
GPtrArray *words_split(const char *text);
/* Whether an English word is too common to say what a text is about. */
bool is_stop_word(const char *word);

/* Whether it is neither that, nor a verb of the summariser's own, which says only how a thing was
 * done. */
bool is_content_word(const char *word);

/* The text's telling words, or all its words if none is telling. The caller frees them. */
StringTable *query_terms(const char *text);
/* An FTS5 query for any of those; NULL if there are none. Each is quoted, so nothing in the text is
 * syntax. The caller frees it. */
char *fts_query(const char *text);
