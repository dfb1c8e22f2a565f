/* Cuts the text of a pattern (see sequence_pattern.h) into tokens. */
#pragma once

#include "util/error.h"

/* Any other token is one of the characters ( ) | & ! ^ $ * */
enum {
    TOKEN_END = 0,
    TOKEN_NAME = 'n',
    TOKEN_REGEX = '/',
    TOKEN_WORD = '@', /* its text is what follows the @ */
    TOKEN_DOTS = '.',
    TOKEN_BOUND = '[', /* its text is what the brackets hold */
    TOKEN_COUNT = '{', /* the same */
};

typedef struct {
    char kind;
    char *text; /* without quotes or escapes; NULL for a sign */
    size_t offset;
} PatternToken;

/* An array of PatternToken that ends in TOKEN_END, and that the caller frees. */
GArray *pattern_tokenise(const char *text, GError **error);
/* Whether the text is one name without quotes. */
bool pattern_is_bare_name(const char *text);
