/* PCRE2 regular expressions over UTF-8. A pattern remembers its last match, so one
 * thread uses it at a time. */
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
/* The first match that ends after `from` in `length` bytes of text. */
bool pattern_find(Pattern *pattern, const char *text, size_t length, size_t from, size_t *start,
                  size_t *end);
/* The names of its groups, NULL-terminated; the pattern owns them. */
const char *const *pattern_group_names(const Pattern *pattern);
/* A group of the last match, whose text must still exist, or NULL. The caller frees it. */
char *pattern_group(Pattern *pattern, const char *name);
/* `text` with every match replaced by the literal `replacement`. The caller frees it. */
char *pattern_replace(Pattern *pattern, const char *text, const char *replacement);

const char *pattern_library_version(void);
