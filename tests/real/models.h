/* The default models, which are kept in the build folder. */
#pragma once

#include "tests/support/test.h"

/* Returns its folder; or NULL, skipping the test, if it cannot be fetched. */
const char *fetch_model(const char *name);

/* SHA-256 of the ids of every string in the web traces. */
const char *digest_of_traces(void (*encode)(void *tokenizer, const char *text, GArray *ids),
                             void *tokenizer);
