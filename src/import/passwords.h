/* What is entered in a password field is never stored. These say which fields those are. */
#pragma once

#include "base/event.h"

/* The key that stands for any key typed into such a field. */
#define HIDDEN_KEY "Hidden"

/* A shorter text turns up too often by chance to be taken out elsewhere. */
enum { SHORTEST_PASSWORD = 3 };

/* Whether an element's type, label, name or selector marks it as a password field. NULL does not.
 */
bool password_named(const char *text);

/* How a column can show that a row was done in a password field. */
typedef enum {
    CLUE_NONE,
    CLUE_WORDS,    /* its cell may name one */
    CLUE_IDENTITY, /* the same, and the cell stays the same when the field shows its text */
    CLUE_FLAG,     /* its cell is true there */
} PasswordClue;

PasswordClue password_clue_of(const char *heading);

/* `text` with each occurrence of `password` replaced by dots. The caller frees it. */
char *password_scrub(const char *text, const char *password);
