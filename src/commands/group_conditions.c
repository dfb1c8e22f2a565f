#include "commands/group_conditions.h"

#include "journeys/sequence_pattern.h"
#include "store/session_groups.h"

#define VALUE_SEPARATOR " · "

static bool is_attribute(const GPtrArray *attributes, const char *key)
{
    for (size_t i = 0; i < attributes->len; i++)
        if (g_ascii_strcasecmp(attributes->pdata[i], key) == 0)
            return true;
    return false;
}

/* An attribute's key could be a keyword, such as "group". */
char *sql_name(const char *key)
{
    if (session_field_exists(key))
        return g_strdup(key);
    GString *quoted = g_string_new(key);
    g_string_replace(quoted, "\"", "\"\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), false);
}

/* `start` is the period's name: a day, a week's Monday or a month. */
static char *period_term(const char *period, const char *start)
{
    if (!*start)
        return g_strdup_printf("coalesce(start_us, 0) < %" G_GINT64_FORMAT, (int64_t)YEAR_1980_US);
    g_autofree char *first = sql_string(start);
    g_autoptr(GDateTime) monday =
        g_date_time_new_from_iso8601(small_printf("%sT00:00:00Z", start).text, NULL);
    if (!g_str_equal(period, "week") || !monday)
        return g_strconcat("start_us = ", first, NULL);
    g_autoptr(GDateTime) sunday = g_date_time_add_days(monday, 6);
    g_autofree char *last = g_date_time_format(sunday, "%F");
    return g_strdup_printf("start_us >= %s AND start_us <= '%s'", first, last);
}

static void add_value(GPtrArray *terms, const GPtrArray *attributes, const char *key,
                      const char *value)
{
    if (g_str_equal(value, NO_VALUE_NAME))
        value = "";
    g_autofree char *lower = g_ascii_strdown(key, -1);
    g_autofree char *name = sql_name(key);
    g_autofree char *text = sql_string(value);
    g_autofree char *term = NULL;
    if (word_in_list(lower, "day week month") && !is_attribute(attributes, key))
        term = period_term(lower, value);
    else if (g_str_equal(lower, "session") && strchr(value, '/'))
        term = g_strconcat(text, " IN (session, participant || '/' || session)", NULL);
    else
        term = g_strconcat(name, " = ", text, NULL);
    condition_add(terms, term);
}

void condition_add_group(GPtrArray *terms, const GPtrArray *attributes, const char *keys,
                         const char *value)
{
    const char *comma = strchr(keys, ',');
    if (!comma || is_attribute(attributes, keys)) {
        add_value(terms, attributes, keys, value);
        return;
    }
    const char *separator = strstr(value, VALUE_SEPARATOR);
    g_autofree char *key = g_strstrip(g_strndup(keys, (size_t)(comma - keys)));
    g_autofree char *first = g_strndup(value, separator ? (size_t)(separator - value) : 0);
    add_value(terms, attributes, key, first);
    condition_add_group(terms, attributes, comma + 1 + strspn(comma + 1, " "),
                        separator ? separator + strlen(VALUE_SEPARATOR) : "");
}

void condition_add_pattern(GPtrArray *terms, const char *pattern, const char *within)
{
    g_autofree char *text = sql_string(pattern);
    g_autofree char *limit = sql_string(within ? within : "");
    g_autofree char *term =
        g_strconcat("matches(", text, within ? ", " : "", within ? limit : "", ")", NULL);
    condition_add(terms, term);
}

bool pattern_has_activity(const char *pattern)
{
    g_autoptr(SequencePattern) parsed = sequence_pattern_parse(pattern, NULL);
    for (size_t i = 0; parsed && i < parsed->terms->len; i++) {
        const GArray *tests = parsed->terms->pdata[i];
        for (size_t k = 0; k < tests->len; k++)
            if (g_array_index(tests, ActionTest, k).kind == TEST_ACTIVITY)
                return true;
    }
    return false;
}
