/* PCRE2 regular expressions over UTF-8, in which invalid bytes match nothing. pattern_new()
 * compiles to machine code, so keep a pattern that is used often. A pattern remembers its last
 * match, so only one thread may use it at a time. */
#pragma once

#include "util/error.h"

typedef struct Pattern Pattern;

typedef enum {
    CASE_EXACT,
    CASE_IGNORED,
    CASE_SMART, /* ignored unless the expression has a capital */
} PatternCase;

/* Returns NULL and sets a usage error if `expression` is wrong. */
Pattern *pattern_new(const char *expression, PatternCase letter_case, GError **error);
void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)

bool pattern_matches(Pattern *pattern, const char *text);
/* Finds the first match that ends after byte `from` in `length` bytes of text, and gives its
 * range. */
bool pattern_find(Pattern *pattern, const char *text, size_t length, size_t from, size_t *start,
                  size_t *end);
/* The names of the pattern's groups, NULL-terminated; the pattern owns them. */
const char *const *pattern_group_names(const Pattern *pattern);
/* What a named group captured in the last match, or NULL. The matched text must still exist. The
 * caller frees the result. */
char *pattern_group(Pattern *pattern, const char *name);
/* The same as a range of the matched text. Returns false if the group took no part. */
bool pattern_group_range(const Pattern *pattern, const char *name, size_t *start, size_t *end);
/* `text` with every match replaced by the literal `replacement`. The caller frees it. */
char *pattern_replace(Pattern *pattern, const char *text, const char *replacement);

const char *pattern_library_version(void);
