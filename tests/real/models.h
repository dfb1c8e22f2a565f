/* The default models, which are kept in the build folder. */
#pragma once

#include "tests/support/test.h"

/* Downloads a model, and returns its folder. If that fails, so does the test, and the result is
 * NULL. */
const char *fetch_model(const char *name);

/* SHA-256 of the ids of every string in the web traces. */
const char *digest_of_traces(void (*encode)(void *tokenizer, const char *text, GArray *ids),
                             void *tokenizer);
