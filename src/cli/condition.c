#include "cli/condition.h"

#include "util/text.h"

/* In a condition, a date stands for the whole of its day. */
static const struct {
    const char *option, *comparison;
} sources[] = {{"where", NULL}, {"since", "start_us >= "}, {"until", "start_us <= "}};

GPtrArray *condition_terms_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void condition_add(GPtrArray *terms, const char *term)
{
    if (term && !g_ptr_array_find_with_equal_func(terms, term, g_str_equal, NULL))
        g_ptr_array_add(terms, g_strdup(term));
}

void condition_add_all(GPtrArray *terms, const GPtrArray *others)
{
    for (size_t i = 0; others && i < others->len; i++)
        condition_add(terms, others->pdata[i]);
}

char *sql_string(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "'", "''", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), false);
}

void condition_add_options(GPtrArray *terms, const Invocation *invocation, OptionOrigin origin)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        const OptionValue *given = invocation_option(invocation, sources[i].option);
        if (!given || !(origin & (given->inherited ? OPTIONS_INHERITED : OPTIONS_TYPED)))
            continue;
        g_autofree char *date = sources[i].comparison ? sql_string(given->value) : NULL;
        g_autofree char *bound = date ? g_strconcat(sources[i].comparison, date, NULL) : NULL;
        condition_add(terms, bound ? bound : given->value);
    }
}

/* Whether an AND beside the term could change its meaning. */
static bool needs_brackets(const char *term)
{
    for (const char *at = term; *at; at++)
        if (g_ascii_strncasecmp(at, "or", 2) == 0 && !g_ascii_isalpha(at[2]) &&
            (at == term || !g_ascii_isalpha(at[-1])))
            return true;
    return strstr(term, "--") || strstr(term, "/*");
}

char *condition_text(const GPtrArray *terms)
{
    if (terms->len <= 1)
        return terms->len ? g_strdup(terms->pdata[0]) : NULL;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < terms->len; i++) {
        const char *term = terms->pdata[i];
        g_string_append(text, i ? " AND " : "");
        if (needs_brackets(term)) /* a comment runs to the end of its line */
            g_string_append_printf(text, "(%s%s)", term, strstr(term, "--") ? "\n" : "");
        else
            g_string_append(text, term);
    }
    return g_string_free(text, false);
}

bool invocation_has_own_condition(const Invocation *invocation)
{
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add_options(terms, invocation, OPTIONS_TYPED);
    return terms->len > 0;
}

void invocation_drop_condition(Invocation *invocation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        invocation_set(invocation, sources[i].option, NULL);
}

void invocation_join_condition(Invocation *invocation, const GPtrArray *segment)
{
    g_autoptr(GPtrArray) terms = condition_terms_new();
    condition_add_all(terms, segment);
    condition_add_options(terms, invocation, OPTIONS_ALL);
    g_autofree char *condition = condition_text(terms);
    invocation_drop_condition(invocation);
    invocation_set(invocation, "where", condition);
}
