/* For each action, Mind2Web's published form gives the page's markup ("cleaned_html") and the
 * ids of candidate elements on it, among which is the one that was acted on. This module
 * describes those candidates, for `forecast` to choose among. */
#pragma once

#include "import/io/json_stream.h"

/* Lists the candidates in the page's order, a line each with a tab between role and label, and
 * sets `chosen` to the line (from 1) of the true candidate, or to 0. The true candidate is
 * described just as the others are. Malformed markup is repaired. Returns NULL if no candidate
 * is on the page. The caller frees the list. */
char *page_candidates(const Json *action, size_t *chosen);
/* A copy of such a list with long labels cut short, which the caller frees. Remove secrets
 * first, since a secret that has been cut can no longer be found. */
char *page_shorten_labels(const char *elements);
