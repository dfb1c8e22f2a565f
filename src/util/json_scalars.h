/* Writes and reads single JSON values without allocating, for the compact JSON that actlex itself
 * stores by the million. It has no white space. JSON from elsewhere is for util/json.h.
 *
 * A writer is given room for the most that it can write, and returns the end of what it wrote. A
 * reader takes a position in a string, and returns the position after the value, or NULL if no
 * such value is there. */
#pragma once

#include "util/error.h"

enum { JSON_NUMBER_BYTES = 32 }; /* the most that a number takes */

/* The most that a string of `length` bytes takes. */
static inline size_t json_string_bytes(size_t length)
{
    return 6 * length + 2;
}

/* Returns the end of `text`, after which there is then room for `size` bytes. */
static inline char *json_reserve(GString *text, size_t size)
{
    size_t length = text->len;
    if (length + size >= text->allocated_len)
        g_string_set_size(text, length + size)->len = length;
    return text->str + length;
}

/* Makes `end`, within the reserved room, the end of `text`. */
static inline void json_commit(GString *text, char *end)
{
    *end = '\0';
    text->len = (size_t)(end - text->str);
}

char *json_put_string(char *at, const char *text);
char *json_put_integer(char *at, int64_t number);
/* Any number but NaN, with enough digits to be read back exactly. */
char *json_put_real(char *at, double number);

/* Appends a string of valid UTF-8, quoted and escaped. */
static inline void json_append_text(GString *json, const char *text)
{
    json_commit(json, json_put_string(json_reserve(json, json_string_bytes(strlen(text))), text));
}

/* Unescapes the string in place, and points `text` at it. */
char *json_take_string(char *at, const char **text);
char *json_take_integer(char *at, int64_t *number);
char *json_take_real(char *at, double *number);
/* Passes over a string or a number, and changes nothing. */
const char *json_skip_scalar(const char *at);
