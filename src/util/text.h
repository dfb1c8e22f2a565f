/* Helpers for UTF-8 text: its width and safety on a terminal, counts and durations as people
 * read them, and lists of words. A returned `char *` is the caller's to free; a SmallString
 * needs no freeing. */
#pragma once

#include "util/error.h"

/* A short text that is returned by value, so `text_count(n).text` can be an argument of printf.
 * Anything over 79 bytes is cut off. */
typedef struct {
    char text[80];
} SmallString;

SmallString small_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
SmallString text_count(int64_t count);                       /* 74,428 */
SmallString text_quantity(uint64_t count, const char *noun); /* 1 session, 2 sessions */
SmallString text_duration(double milliseconds);              /* 350 ms, 4.2 s, 12:05, 1:02:03 */
SmallString text_excerpt(const char *text); /* its first 40 bytes or so, on one line */

/* Reads one character and moves `*text` past it. Control characters, direction overrides
 * and invalid bytes come back as harmless stand-ins. `**text` must not be NUL. */
gunichar text_next_char(const char **text);
/* These two count a terminal's columns. */
int text_char_width(gunichar character);
int text_width(const char *text);

/* A copy that is safe to print; line feeds stay if `keep_lines`. The caller frees it. */
char *text_printable(const char *text, bool keep_lines);

/* A copy of a message that fits `width` columns where it points at a place: a line above one such
 * as
 * "---^" is cut and not left to wrap, at its start too if the place is far in. The caller frees it.
 */
char *text_fit_pointed_line(const char *message, int width);

/* The text's words with single spaces between them; empty for NULL. The caller frees it. */
char *text_on_one_line(const char *text);

/* Appends `item`, after `separator` unless `list` is empty. */
void text_append_item(GString *list, const char *separator, const char *item);
/* "a, b and c", with `last` (" and ") before the last item. The caller frees it. */
char *text_list(const GPtrArray *items, const char *last);
/* `word` as one word of a command line, quoted only if it needs it. The caller frees it. */
char *text_shell_word(const char *word);

/* Lower-case letters and digits only, for comparing names however they are spelt.
 * The caller frees it. */
char *text_fold(const char *text);
/* "Zoë" as "Zoe", and ligatures and wide letters as plain ones. The caller frees it. */
char *text_without_accents(const char *text);
/* Whether `word` is one of the space-separated `words`. */
bool word_in_list(const char *word, const char *words);
/* Where in `words` it is, in bytes, or -1. */
int word_offset(const char *word, const char *words);
/* Whether a file's name ends in one of the space-separated `extensions`, in any letter case. */
bool has_extension(const char *path, const char *extensions);
/* strcmp() for sorting an array of char *. */
int text_compare(const void *a, const void *b);
