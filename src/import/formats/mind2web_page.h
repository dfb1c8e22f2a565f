/* The candidate elements that Mind2Web's published form gives for an action. */
#pragma once

#include "import/io/json_stream.h"

/* Lists them in the page's order, a line each with a tab between role and label, and sets `chosen`
 * to the line of the true one, or 0. The true one is described just as the others are. NULL if the
 * action has no candidates, or no page that can be read. The caller frees it. */
char *page_candidates(const Json *action, size_t *chosen);
/* With long labels cut, which must wait until passwords are out of them. The caller frees it. */
char *page_shorten_labels(const char *elements);
