/* Splits queries and summaries into words, for search and similarity. */
#pragma once

#include "util/string_table.h"

/* Runs of letters and digits, in lower case: an array of char * that the caller frees. */
GPtrArray *words_split(const char *text);
/* The text with a space wherever a name in camel case starts a new word: "policyDecline" becomes
 * "policy Decline", and "openHTMLFile" "open HTML File". The caller frees it. */
char *words_space_names(const char *text);
/* Whether an English word is too common to say what a text is about. */
bool is_stop_word(const char *word);

/* Whether a word is neither a stop word nor one of the rule summariser's own verbs, which say only
 * how a thing was done. */
bool is_content_word(const char *word);

/* The text's distinct words without stop words, plus the base forms of irregular verbs; or all its
 * words if it has only stop words. The caller frees the table. */
StringTable *query_terms(const char *text);
/* An FTS5 query that matches any of query_terms(); NULL if there are none. Each term is quoted, so
 * nothing in the text acts as syntax. The caller frees the query. */
char *fts_query(const char *text);
