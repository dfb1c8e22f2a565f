/* Normalises a summary before it is embedded. The rule summariser counts keys, clicks and commands
 * exactly, but an encoder makes little of digits, and every count would be another text to embed.
 * So "type 214 characters and drag 18 times" becomes "type text and drag many times". */
#pragma once

#include "util/error.h"

/* Compiles the rewriting rules, which one thread at a time may use. The caller frees them. */
GPtrArray *embedding_text_rules(void);
/* The normalised summary. The caller frees it. */
char *embedding_text(const GPtrArray *rules, const char *summary);

/* Splits a summary of raw input into its phrases, such as "click twice". Free them with
 * g_strfreev(). */
char **input_summary_phrases(const char *description);
/* How many times such a phrase says that the thing was done. */
size_t input_phrase_count(const char *phrase);
