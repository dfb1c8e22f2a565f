#include "text/metric_tokens.h"

enum { CAPITAL_SIGMA = 0x3a3, FINAL_SIGMA = 0x3c2, CAPITAL_DOTTED_I = 0x130, APOSTROPHE = 0x2019 };

/* Python's spaces include some control characters that GLib's do not. */
static bool is_space(gunichar character)
{
    return g_unichar_isspace(character) || character == '\v' || character == 0x85 ||
           (character >= 0x1c && character <= 0x1f);
}

static bool is_outside_ascii_word(gunichar character)
{
    return character > 0x7f || !g_ascii_isalnum(character);
}

static GPtrArray *split(const char *text, bool (*separates)(gunichar))
{
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    for (const char *start = text, *at = text; *start; at = g_utf8_next_char(at)) {
        if (*at && !separates(g_utf8_get_char(at)))
            continue;
        if (at > start)
            g_ptr_array_add(tokens, g_strndup(start, (size_t)(at - start)));
        start = *at ? g_utf8_next_char(at) : at;
    }
    return tokens;
}

/* Whether a letter with case comes just after `at`, or just before, marks and apostrophes aside. */
static bool has_cased_neighbour(const char *text, const char *at, bool after)
{
    while (after || at > text) {
        at = after ? g_utf8_next_char(at) : g_utf8_prev_char(at);
        gunichar near = g_utf8_get_char(at);
        if (!g_unichar_ismark(near) && near != '\'' && near != APOSTROPHE)
            return g_unichar_islower(near) || g_unichar_isupper(near) || g_unichar_istitle(near);
    }
    return false;
}

static gunichar lower_character(gunichar character)
{
    if (character >= 0x2160 && character <= 0x216f) /* Roman numerals are not letters to GLib, */
        return character + 16;
    if (character >= 0x24b6 && character <= 0x24cf) /* nor are letters in circles */
        return character + 26;
    return g_unichar_tolower(character);
}

/* g_utf8_strdown() would give other letters in a Turkish or Lithuanian locale. */
static char *lower_case(const char *text)
{
    GString *lower = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character == CAPITAL_DOTTED_I)
            g_string_append(lower, "i\u0307");
        else if (character == CAPITAL_SIGMA && has_cased_neighbour(text, at, false) &&
                 !has_cased_neighbour(text, at, true))
            g_string_append_unichar(lower, FINAL_SIGMA);
        else
            g_string_append_unichar(lower, lower_character(character));
    }
    return g_string_free(lower, false);
}

/* Drops trailing space and the markup of test sets, and joins words that a line's end broke. */
static GString *without_markup(const char *text)
{
    static const char *const changes[][2] = {
        {"<skipped>", ""}, {"-\n", ""},   {"&quot;", "\""},
        {"&amp;", "&"},    {"&lt;", "<"}, {"&gt;", ">"},
    };
    const char *end = text + strlen(text);
    while (end > text && is_space(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    GString *plain = g_string_new_len(text, end - text);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        g_string_replace(plain, changes[i][0], changes[i][1], 0);
    return plain;
}

static bool is_stop(char byte)
{
    return byte == '.' || byte == ',';
}

static bool is_stop_after_other(char first, char second)
{
    return !g_ascii_isdigit(first) && is_stop(second);
}

static bool is_stop_before_other(char first, char second)
{
    return is_stop(first) && !g_ascii_isdigit(second);
}

static bool is_hyphen_after_digit(char first, char second)
{
    return g_ascii_isdigit(first) && second == '-';
}

/* Puts spaces around the first or the second byte of each pair that `applies` to. Pairs do not
 * overlap, which is why "a.,1" keeps ",1" whole. */
static void space_pairs(GString *line, bool (*applies)(char, char), bool around_first)
{
    g_autofree char *old = g_strdup(line->str);
    g_string_truncate(line, 0);
    for (const char *at = old; *at; at++) {
        if (at[1] && applies(at[0], at[1])) {
            g_string_append_printf(line, around_first ? " %c %c" : "%c %c ", at[0], at[1]);
            at++;
        } else {
            g_string_append_c(line, *at);
        }
    }
}

GPtrArray *tokens_13a(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) plain = without_markup(valid);
    g_autoptr(GString) line = g_string_new(" ");
    for (const char *at = plain->str; *at; at++) {
        if (g_ascii_ispunct(*at) && !strchr("'-.,", *at))
            g_string_append_printf(line, " %c ", *at);
        else
            g_string_append_c(line, *at);
    }
    g_string_append_c(line, ' ');
    space_pairs(line, is_stop_after_other, false);
    space_pairs(line, is_stop_before_other, true);
    space_pairs(line, is_hyphen_after_digit, false);
    return split(line->str, is_space);
}

GPtrArray *tokens_13a_lower(const char *text)
{
    GPtrArray *tokens = tokens_13a(text);
    for (size_t i = 0; i < tokens->len; i++) {
        g_autofree char *token = tokens->pdata[i];
        tokens->pdata[i] = lower_case(token);
    }
    return tokens;
}

GPtrArray *tokens_ascii(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *lower = lower_case(valid);
    return split(lower, is_outside_ascii_word);
}
