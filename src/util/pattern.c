#include "util/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct Pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    const char **group_names; /* point into `code` */
};

static bool has_capital(const char *expression)
{
    for (const char *at = expression; *at; at++)
        if (g_ascii_isupper(*at) && (at == expression || at[-1] != '\\'))
            return true;
    return false;
}

static const char **list_group_names(const pcre2_code *code)
{
    uint32_t count = 0;
    uint32_t entry_size = 0;
    const char *entries = NULL;
    pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &entries);
    const char **names = g_new0(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = entries + i * entry_size + 2; /* after the group's number */
    return names;
}

Pattern *pattern_new(const char *expression, PatternCase letter_case, GError **error)
{
    uint32_t options = PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    if (letter_case == CASE_IGNORED || (letter_case == CASE_SMART && !has_capital(expression)))
        options |= PCRE2_CASELESS;
    int problem = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, options,
                                     &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR reason[160];
        pcre2_get_error_message(problem, reason, sizeof reason);
        fail_as(error, ERROR_USAGE, "\"%s\" is not a regular expression: %s", expression,
                (const char *)reason);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    Pattern *pattern = g_new(Pattern, 1);
    *pattern =
        (Pattern){code, pcre2_match_data_create_from_pattern(code, NULL), list_group_names(code)};
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    g_free(pattern->group_names);
    g_free(pattern);
}

static bool match_from(Pattern *pattern, const char *text, size_t length, size_t start)
{
    PCRE2_SPTR subject = (PCRE2_SPTR)text;
    int found = pcre2_match(pattern->code, subject, length, start, 0, pattern->match, NULL);
    if (found == PCRE2_ERROR_JIT_STACKLIMIT)
        found =
            pcre2_match(pattern->code, subject, length, start, PCRE2_NO_JIT, pattern->match, NULL);
    return found > 0;
}

bool pattern_matches(Pattern *pattern, const char *text)
{
    return match_from(pattern, text, strlen(text), 0);
}

bool pattern_find(Pattern *pattern, const char *text, size_t length, size_t from, size_t *start,
                  size_t *end)
{
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(pattern->match);
    if (!match_from(pattern, text, length, from) || span[1] <= from || span[0] > span[1])
        return false;
    *start = span[0];
    *end = span[1];
    return true;
}

const char *const *pattern_group_names(const Pattern *pattern)
{
    return pattern->group_names;
}

char *pattern_group(Pattern *pattern, const char *name)
{
    PCRE2_UCHAR *text = NULL;
    PCRE2_SIZE length = 0;
    if (pcre2_substring_get_byname(pattern->match, (PCRE2_SPTR)name, &text, &length) != 0)
        return NULL;
    char *copy = g_strndup((const char *)text, length);
    pcre2_substring_free(text);
    return copy;
}

bool pattern_group_range(const Pattern *pattern, const char *name, size_t *start, size_t *end)
{
    int number = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name);
    PCRE2_SIZE length = 0;
    if (number < 0 ||
        pcre2_substring_length_bynumber(pattern->match, (uint32_t)number, &length) != 0)
        return false;
    *start = pcre2_get_ovector_pointer(pattern->match)[2 * (size_t)number];
    *end = *start + length;
    return true;
}

char *pattern_replace(Pattern *pattern, const char *text, const char *replacement)
{
    GString *result = g_string_new(NULL);
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(pattern->match);
    size_t length = strlen(text);
    size_t done = 0;
    while (match_from(pattern, text, length, done) && span[1] > done) {
        g_string_append_len(result, text + done, (gssize)(span[0] - done));
        g_string_append(result, replacement);
        done = span[1];
    }
    return g_string_free(g_string_append(result, text + done), false);
}

const char *pattern_library_version(void)
{
    return G_STRINGIFY(PCRE2_MAJOR) "." G_STRINGIFY(PCRE2_MINOR);
}
