/* Which columns of a table can show that a row was done in a secret field, such as a password's. */
#pragma once

#include "base/secret_fields.h"

/* The key that is stored for any key typed into such a field. */
#define HIDDEN_KEY "Hidden"

typedef enum {
    CLUE_NONE,
    CLUE_WORDS,    /* its cell may name a secret field */
    CLUE_IDENTITY, /* the same, and the cell stays the same when the field shows its text */
    CLUE_FLAG,     /* its cell is true in a password field */
} SecretClue;

SecretClue secret_clue_of(const char *heading);
