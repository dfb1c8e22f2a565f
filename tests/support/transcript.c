#include "tests/support/transcript.h"

#include <math.h>

bool recording(void)
{
    return g_getenv("ACTLEX_RECORD") != NULL;
}

/* Whether both texts start with decimal numbers that are close. Moves past them if so. */
static bool skip_close_numbers(const char **found, const char **expected)
{
    const char *point = *expected + strspn(*expected, G_CSET_DIGITS);
    if (point == *expected || *point != '.' || !g_ascii_isdigit(point[1]) ||
        !g_ascii_isdigit(**found))
        return false;
    char *found_end = NULL;
    char *expected_end = NULL;
    double a = g_ascii_strtod(*found, &found_end);
    double b = g_ascii_strtod(*expected, &expected_end);
    double last_digit = pow(10, -(double)strspn(point + 1, G_CSET_DIGITS));
    if (fabs(a - b) > fmax(1.01 * last_digit, 1e-3 * fmax(fabs(b), 1)))
        return false;
    *found = found_end;
    *expected = expected_end;
    return true;
}

static bool reads_alike(const char *found, const char *expected)
{
    while (*found || *expected)
        if (!skip_close_numbers(&found, &expected) && *found++ != *expected++)
            return false;
    return true;
}

static bool ends_output(char *const *line)
{
    return !*line || g_str_has_prefix(*line, "$ ") || g_str_has_prefix(*line, "```") ||
           (!**line && (!line[1] || g_str_has_prefix(line[1], "$ ")));
}

void check_transcript(const char *path, const char *show)
{
    g_auto(GStrv) lines = g_strsplit(file_text(path), "\n", -1);
    g_autoptr(GString) record = g_string_new(NULL);
    size_t commands = 0;
    for (char **line = lines; *line;) {
        const char *first = *line++;
        g_string_append_printf(record, "%s%s", first, *line ? "\n" : "");
        if (!g_str_has_prefix(first, "$ "))
            continue;
        commands++;
        g_autoptr(GString) expected = g_string_new(NULL);
        for (; !ends_output(line); line++)
            g_string_append_printf(expected, "%s\n", *line);
        const char *found = ok("(%s) >.output 2>.notes || exit; %s", first + 2, show);
        found = *found ? format("%s\n", found) : "";
        g_string_append(record, found);
        if (!recording() && !reads_alike(found, expected->str))
            g_test_fail_printf("%s: `%s` now prints:\n%.3000s", path, first + 2, found);
    }
    g_assert_cmpuint(commands, >, 0);
    if (recording())
        put_file(path, record->str);
}
