/* Which columns of a table can show that a row was done in a secret field, such as a password's. */
#pragma once

#include "data/secret_fields.h"

/* The key name that is stored for any key typed into a secret field. */
#define HIDDEN_KEY "Hidden"

typedef enum {
    SECRET_HINT_NONE,
    SECRET_HINT_WORDS,    /* its cell may name a secret field */
    SECRET_HINT_IDENTITY, /* as above, and its cell identifies the field, as an id does */
    SECRET_HINT_FLAG,     /* its cell is true in a password field */
} SecretHint;

/* `is_usual` says that the heading is a usual name of some field, which saves the search for a
 * password's many names. */
SecretHint secret_hint_from_heading(const char *heading, bool is_usual);
