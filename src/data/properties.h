/* An event's properties: the other columns of its row, such as a price or a page. They are kept as
 * a JSON array of strings and numbers, in which "" is an absent property. The keys are the same
 * for all the events of a file, so they are kept with the file, in an array of the same order. */
#pragma once

#include "data/secrets.h"

#define DEAD_CLICK_KEY "dead_click" /* 1 on a click without a response, and 0 on one with */

/* Appends a value to `properties`, which starts empty. A plain decimal becomes a number, unless it
 * has a leading zero or too many digits, as a code has. `decimal` is the value's decimal mark. */
void properties_append(GString *properties, const char *value, char decimal);
/* Closes the array, and returns its text; NULL if nothing was appended. */
const char *properties_close(GString *properties);

/* The values as text (char *), in an array that the caller frees. `properties` may be NULL. */
GPtrArray *properties_split(const char *properties);

/* The value at a position, from 0; NULL if it is absent. The caller frees it. */
char *properties_get(const char *properties, size_t position);

/* The results of these two last as long as `strings`. */

/* The properties, which may be NULL, continued with those of `longer` that lie past their end. */
const char *properties_extend(const char *properties, const char *longer, GStringChunk *strings);
/* The properties without the secrets; see secret_set_scrub_value(). */
const char *properties_scrub(const char *properties, const SecretSet *secrets,
                             GStringChunk *strings);
