/* A route as a sentence encoder reads it: where it happened, and each step's label and value.
 * The built-in adapter for goals was tuned on this wording, so a change calls for a new adapter. */
#pragma once

#include "text/routes.h"

/* The words of the route's steps, in order: an array of char * that the caller frees. Steps without
 * words, drafts of a typed text and immediate repeats are left out, and so is the middle of a route
 * that is too long for an encoder. */
GPtrArray *route_step_texts(const Route *route);
/* "SITE: step; step". `site` may be NULL or empty. The caller frees the text. */
char *route_text_of_steps(const char *site, const GPtrArray *steps);
/* Both of the above in turn. */
char *route_text(const char *site, const Route *route);
