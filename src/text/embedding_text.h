/* What of a summary the sentence encoder reads. The rules count keys, clicks and commands exactly;
 * an encoder makes little of digits, and every count would be another text to embed. So "type 214
 * characters and drag 18 times" is read as "type text and drag many times". One thread at a time
 * uses the rules. */
#pragma once

#include "util/error.h"

/* The caller frees them. */
GPtrArray *embedding_text_rules(void);
/* The caller frees it. */
char *embedding_text(const GPtrArray *rules, const char *summary);

/* Each thing that the description of raw input lists. The caller frees them. */
char **input_summary_phrases(const char *description);
/* How many times one of those was done. */
size_t input_phrase_count(const char *phrase);
