#include "journeys/pattern_lexer.h"

#include "journeys/sequence_pattern.h"

#define SIGNS "()|&!^$*"

static bool is_in_name(const char *at)
{
    return *at && !g_ascii_isspace(*at) && !strchr(SIGNS "\"[]{}", *at) &&
           !g_str_has_prefix(at, "..");
}

/* Analytics services start the names of their own events with a dollar. */
static size_t name_length(const char *text)
{
    if (strchr("/@'", *text))
        return 0;
    size_t length = text[0] == '$' && g_ascii_isalpha(text[1]);
    while (is_in_name(text + length))
        length++;
    return length;
}

bool pattern_is_bare_name(const char *text)
{
    return *text && name_length(text) == strlen(text);
}

/* Reads up to `closing`, which a backslash escapes. Only a regular expression keeps its
 * backslashes. Returns the length with both delimiters, or 0 if the text ends first. */
static size_t read_enclosed(const char *text, char closing, char **content)
{
    g_autoptr(GString) inside = g_string_new(NULL);
    size_t at = 1;
    for (; text[at] && text[at] != closing; at++) {
        bool escapes = text[at] == '\\' && (text[at + 1] == closing || text[at + 1] == '\\');
        if (escapes && closing == '/')
            g_string_append_c(inside, '\\');
        at += escapes;
        g_string_append_c(inside, text[at]);
    }
    *content = g_strdup(inside->str);
    return text[at] ? at + 1 : 0;
}

/* Returns the token's length in the text, or 0 on an error. */
static size_t read_token(const char *at, PatternToken *token, GError **error)
{
    static const char openings[] = "\"'/[{";
    static const char closings[] = "\"'/]}";
    const char *opening = strchr(openings, *at);
    size_t length = name_length(at);
    token->kind = *at;
    if (opening) {
        token->kind = (char)(strchr("\"'", *at) ? TOKEN_NAME : *at);
        length = read_enclosed(at, closings[opening - openings], &token->text);
        if (length == 0)
            fail_as(error, ERROR_USAGE, "this %c is never closed", *at);
    } else if (length > 0) {
        *token = (PatternToken){TOKEN_NAME, g_strndup(at, length), token->offset};
    } else if (*at == TOKEN_WORD) {
        length = 1 + (at[1] ? name_length(at + 1) : 0);
        token->text = g_ascii_strdown(at + 1, (gssize)length - 1);
    } else if (*at == TOKEN_DOTS) {
        length = strspn(at, ".");
    } else {
        length = 1;
    }
    return length;
}

static void token_clear(void *token)
{
    g_free(((PatternToken *)token)->text);
}

GArray *pattern_tokenise(const char *text, GError **error)
{
    g_autoptr(GArray) tokens = g_array_new(false, true, sizeof(PatternToken));
    g_array_set_clear_func(tokens, token_clear);
    for (size_t at = 0;;) {
        while (g_ascii_isspace(text[at]))
            at++;
        g_array_set_size(tokens, tokens->len + 1);
        PatternToken *token = &g_array_index(tokens, PatternToken, tokens->len - 1);
        token->offset = at;
        if (!text[at])
            return g_steal_pointer(&tokens);
        size_t length = read_token(text + at, token, error);
        if (length == 0) {
            pattern_point_at(text, at, error);
            return NULL;
        }
        at += length;
    }
}
