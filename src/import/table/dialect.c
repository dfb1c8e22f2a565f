#include "import/table/dialect.h"

#include "import/limits.h"
#include "util/text.h"

#include <math.h>

#define SETTINGS "dialect"

enum { FIRST_LINES = 40 };

static void rule_clear(void *data)
{
    RowRule *rule = data;
    g_free(rule->group);
    g_clear_pointer(&rule->pattern, pattern_free);
}

static void refusal_clear(void *data)
{
    Refusal *refusal = data;
    g_clear_pointer(&refusal->needs, header_test_free);
    g_free(refusal->reason);
}

void dialect_free(Dialect *dialect)
{
    g_free(dialect->name);
    g_free(dialect->title);
    g_free(dialect->path);
    g_key_file_unref(dialect->file);
    g_clear_pointer(&dialect->needs, header_test_free);
    g_clear_pointer(&dialect->unless, header_test_free);
    g_strfreev(dialect->header);
    g_clear_pointer(&dialect->line_pattern, pattern_free);
    g_free(dialect->encoding);
    g_free(dialect->raw_column);
    g_strfreev(dialect->json_columns);
    g_clear_pointer(&dialect->path_pattern, pattern_free);
    g_array_unref(dialect->rules);
    g_array_unref(dialect->groups);
    g_array_unref(dialect->lists);
    g_array_unref(dialect->refusals);
    g_clear_pointer(&dialect->unwanted, pattern_free);
    g_clear_pointer(&dialect->prefix, pattern_free);
    g_free(dialect->lost_values);
    g_free(dialect);
}

char *dialect_value(const Dialect *dialect, const char *group, const char *key)
{
    char *value = g_key_file_get_value(dialect->file, group, key, NULL);
    return value ? g_strchomp(value) : g_strdup("");
}

/* The next four return NULL if the key is absent or empty. The caller frees the result. */
static char *read_text(const Dialect *dialect, const char *group, const char *key)
{
    g_autofree char *text = dialect_value(dialect, group, key);
    return *text ? g_steal_pointer(&text) : NULL;
}

static char **read_names(const Dialect *dialect, const char *key)
{
    g_autofree char *text = read_text(dialect, SETTINGS, key);
    char **names = text ? g_strsplit(text, ",", MAX_TABLE_COLUMNS) : NULL;
    for (char **name = names; names && *name; name++)
        g_strstrip(*name);
    return names;
}

static Pattern *read_pattern(const Dialect *dialect, const char *group, const char *key,
                             GError **error)
{
    g_autofree char *text = read_text(dialect, group, key);
    return text && !*error ? pattern_new(text, CASE_IGNORED, error) : NULL;
}

static HeaderTest *read_test(const Dialect *dialect, const char *group, const char *key)
{
    g_autofree char *text = dialect_value(dialect, group, key);
    return header_test_parse(text);
}

const char *places_name(Places places)
{
    static const char *const names[] = {"pixels", "fractions", "heights", "norm", "inferred"};
    return names[places];
}

/* Reads a setting that is one of two words, `first` by default. `*chosen` says whether it is
 * `second`. */
static bool read_choice(const Dialect *dialect, const char *key, const char *first,
                        const char *second, bool *chosen, GError **error)
{
    g_autofree char *value = dialect_value(dialect, SETTINGS, key);
    *chosen = g_ascii_strcasecmp(value, second) == 0;
    return *chosen || !*value || g_ascii_strcasecmp(value, first) == 0 ||
           fail(error, "%s is %s or %s", key, first, second);
}

/* An array that the caller frees, of `wanted` numbers unless that is 0; NULL if there are none. */
static double *read_numbers(const Dialect *dialect, const char *key, size_t wanted, size_t *count,
                            GError **error)
{
    if (*error || !g_key_file_has_key(dialect->file, SETTINGS, key, NULL))
        return NULL;
    g_autofree char *list = dialect_value(dialect, SETTINGS, key);
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    *count = g_strv_length(items);
    g_autofree double *numbers = g_new(double, *count + 1);
    bool valid = *count > 0 && (wanted == 0 || *count == wanted);
    for (size_t i = 0; i < *count; i++) {
        char *end = NULL;
        numbers[i] = g_ascii_strtod(g_strstrip(items[i]), &end);
        valid &= end > items[i] && !*end && isfinite(numbers[i]);
    }
    if (valid)
        return g_steal_pointer(&numbers);
    if (wanted == 1)
        fail(error, "%s takes a number", key);
    else
        fail(error, "%s takes %s numbers, with commas between", key, wanted ? "two" : "some");
    return NULL;
}

static bool read_positions(Dialect *dialect, GError **error)
{
    g_autofree double *screen = read_numbers(dialect, "screen", 2, &(size_t){0}, error);
    g_autofree double *valid = read_numbers(dialect, "valid", 2, &(size_t){0}, error);
    dialect->lost_values = read_numbers(dialect, "lost", 0, &dialect->lost_count, error);
    dialect->screen_width = screen ? screen[0] : NAN;
    dialect->screen_height = screen ? screen[1] : NAN;
    dialect->min_valid = valid ? valid[0] : NAN;
    dialect->max_valid = valid ? valid[1] : NAN;
    if (*error || !read_choice(dialect, "y_axis", "down", "up", &dialect->y_up, error) ||
        !read_choice(dialect, "buttons", "placed", "at the last place", &dialect->carries_position,
                     error))
        return false;
    g_autofree char *places = read_text(dialect, SETTINGS, "places");
    while (places && g_ascii_strcasecmp(places, places_name(dialect->places)) != 0)
        if (dialect->places++ == PLACES_INFERRED)
            return fail(error, "places is pixels, fractions, heights, norm or inferred");
    g_autofree char *origin = read_text(dialect, SETTINGS, "origin");
    dialect->origin = origin_from_name(origin);
    if (origin && dialect->origin == ORIGIN_UNKNOWN)
        return fail(error, "origin is one of " ORIGIN_NAMES);
    bool has_screen = dialect->screen_width > 0 && dialect->screen_height > 0;
    if ((dialect->places != PLACES_PIXELS || dialect->y_up) && !has_screen)
        return fail(
            error,
            "fractions, or a y axis that points up, need a screen, as in screen = 1920, 1080");
    return true;
}

static bool read_settings(Dialect *dialect, GError **error)
{
    dialect->title = dialect_value(dialect, SETTINGS, "title");
    dialect->needs = read_test(dialect, SETTINGS, "needs");
    dialect->unless = read_test(dialect, SETTINGS, "unless");
    dialect->header = read_names(dialect, "header");
    dialect->line_pattern = read_pattern(dialect, SETTINGS, "first_line", error);
    dialect->encoding = read_text(dialect, SETTINGS, "encoding");
    dialect->raw_column = read_text(dialect, SETTINGS, "raw");
    dialect->json_columns = read_names(dialect, "json");
    dialect->path_pattern = read_pattern(dialect, SETTINGS, "path", error);
    dialect->unwanted = read_pattern(dialect, SETTINGS, "ignore", error);
    dialect->prefix = read_pattern(dialect, SETTINGS, "prefix", error);
    g_autofree double *idle = read_numbers(dialect, "idle_minutes", 1, &(size_t){0}, error);
    dialect->idle_us = idle ? llround(CLAMP(*idle, 0, 1e9) * 60 * G_USEC_PER_SEC) : 0;
    if (*error)
        return false;
    g_autofree char *unit = dialect_value(dialect, SETTINGS, "time_unit");
    dialect->time_unit_ns = time_unit_from_name(unit);
    if (*unit && !dialect->time_unit_ns)
        return fail(error, "time_unit is min, s, ms, us, ns or ticks");
    if (!dialect->header != !dialect->line_pattern)
        return fail(error, "header and first_line go together");
    return read_choice(dialect, "quotes", "usual", "bare", &dialect->bare_quotes, error) &&
           read_choice(dialect, "other_columns", "usual", "kept", &dialect->keeps_others, error) &&
           read_choice(dialect, "session_ids", "per participant", "unique",
                       &dialect->unique_session_ids, error) &&
           read_positions(dialect, error);
}

static bool is_known_key(const char *group, const char *key)
{
    if (g_str_equal(group, SETTINGS))
        return word_in_list(key,
                            "title needs unless header first_line path encoding quotes raw json "
                            "other_columns ignore prefix time_unit idle_minutes session_ids "
                            "places origin y_axis screen lost valid buttons");
    if (g_str_has_prefix(group, "lists "))
        return word_in_list(key, "for if matches " LIST_KEYS);
    if (g_str_has_prefix(group, "refuse "))
        return word_in_list(key, "needs reason");
    if (word_in_list(key, "if matches") || g_str_has_prefix(group, "groups "))
        return word_in_list(key, "if matches") && !g_str_equal(group, COLUMNS_GROUP);
    LogField field = field_from_name(key);
    return (field < FIELDS && g_str_equal(key, field_name(field))) ||
           g_str_has_prefix(key, ATTRIBUTE_PREFIX);
}

static bool check_keys(const Dialect *dialect, const char *group, GError **error)
{
    bool of_settings = g_str_equal(group, SETTINGS);
    g_auto(GStrv) keys = g_key_file_get_keys(dialect->file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = dialect_value(dialect, group, *key);
        if (!is_known_key(group, *key))
            return fail(error, "[%s] cannot have \"%s\"", group, text_excerpt(*key).text);
        const char *brace = strrchr(value, '{');
        if (!of_settings && !g_str_equal(*key, "matches") && brace && !strchr(brace, '}'))
            return fail(error, "in [%s], a brace of %s never closes", group, *key);
    }
    return true;
}

static bool read_group(Dialect *dialect, const char *group, GError **error)
{
    if (g_str_equal(group, "sample") ||
        (g_str_has_prefix(group, "values ") && field_from_name(group + strlen("values ")) < FIELDS))
        return true;
    if (word_in_list(group, SETTINGS " columns"))
        return check_keys(dialect, group, error);
    bool is_rows = g_str_has_prefix(group, "rows ");
    if (is_rows || g_str_has_prefix(group, "groups ")) {
        RowRule rule = {g_strdup(group), read_pattern(dialect, group, "matches", error)};
        g_array_append_val(is_rows ? dialect->rules : dialect->groups, rule);
        if (!*error && !is_rows && !rule.pattern)
            fail(error, "[%s] needs matches", group);
    } else if (g_str_has_prefix(group, "lists ")) {
        RowRule rule = {g_strdup(group), read_pattern(dialect, group, "matches", error)};
        g_array_append_val(dialect->lists, rule);
        g_autofree char *heading = dialect_value(dialect, group, "for");
        if (!*error && (!*heading || strchr(heading, '*') != strrchr(heading, '*')))
            fail(error, "[%s] needs for, a heading with at most one *", group);
    } else if (g_str_has_prefix(group, "refuse ")) {
        Refusal refusal = {read_test(dialect, group, "needs"),
                           dialect_value(dialect, group, "reason")};
        g_array_append_val(dialect->refusals, refusal);
    } else {
        fail(error,
             "[%s] is none of [dialect], [columns], [rows NAME], [groups NAME], [lists NAME], "
             "[refuse NAME], [values FIELD] and [sample]",
             text_excerpt(group).text);
    }
    return !*error && check_keys(dialect, group, error);
}

static bool check_groups(const Dialect *dialect, GError **error)
{
    if (dialect_reads_lines(dialect) && dialect->rules->len == 0)
        return fail(
            error, "it has neither needs, to know a header by, nor [rows NAME], to know a line by");
    if (dialect->lists->len > 0 && dialect->rules->len + dialect->groups->len > 0)
        return fail(error, "[lists NAME] cannot go with [rows NAME] or [groups NAME]");
    return dialect->places != PLACES_INFERRED || dialect->lists->len > 0 ||
           fail(error, "places = inferred needs [lists NAME]");
}

Dialect *dialect_parse(const char *source, bool built_in, const char *text, size_t size,
                       GError **error)
{
    g_autoptr(Dialect) dialect = g_new(Dialect, 1);
    *dialect = (Dialect){.name = g_path_get_basename(source),
                         .path = built_in ? NULL : g_strdup(source),
                         .file = g_key_file_new(),
                         .rules = g_array_new(false, false, sizeof(RowRule)),
                         .groups = g_array_new(false, false, sizeof(RowRule)),
                         .lists = g_array_new(false, false, sizeof(RowRule)),
                         .refusals = g_array_new(false, false, sizeof(Refusal))};
    g_array_set_clear_func(dialect->groups, rule_clear);
    g_array_set_clear_func(dialect->lists, rule_clear);
    g_array_set_clear_func(dialect->refusals, refusal_clear);
    g_array_set_clear_func(dialect->rules, rule_clear);
    dialect->name[strcspn(dialect->name, ".")] = '\0';
    g_autoptr(GError) cause = NULL;
    size_t bom_bytes = size >= 3 && g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    if (!g_utf8_validate_len(text, size, NULL))
        fail(&cause, "this is not UTF-8 text");
    else if (g_key_file_load_from_data(dialect->file, text + bom_bytes, size - bom_bytes,
                                       G_KEY_FILE_KEEP_COMMENTS, &cause))
        read_settings(dialect, &cause);
    g_auto(GStrv) groups = g_key_file_get_groups(dialect->file, NULL);
    for (char **group = groups; !cause && *group; group++)
        read_group(dialect, *group, &cause);
    if (!cause && check_groups(dialect, &cause))
        return g_steal_pointer(&dialect);
    fail(error, "%s: %s", source, cause->message);
    return NULL;
}

bool dialect_reads_lines(const Dialect *dialect)
{
    return !dialect->needs && !dialect->header;
}

static bool matches_line(Pattern *pattern, const char *line, size_t length)
{
    return !pattern || pattern_find(pattern, line, length, 0, &(size_t){0}, &(size_t){0});
}

bool dialect_matches_text(const Dialect *dialect, const char *text)
{
    if (dialect->header)
        return matches_line(dialect->line_pattern, text, strcspn(text, "\r\n"));
    for (size_t number = 0; !dialect->needs && *text && number < FIRST_LINES; number++) {
        const char *line = text + strspn(text, " \t");
        size_t length = strcspn(line, "\r\n");
        text = line + length + strspn(line + length, "\r\n");
        while (length > 0 && g_ascii_isspace(line[length - 1]))
            length--;
        for (size_t i = 0; i < dialect->rules->len; i++)
            if (matches_line(g_array_index(dialect->rules, RowRule, i).pattern, line, length))
                return true;
    }
    return false;
}

Capture dialect_match_path(const Dialect *dialect, const SourcePath *source)
{
    const char *path = source->path ? source->path : source->name;
    bool matches = dialect->path_pattern && pattern_matches(dialect->path_pattern, path);
    return (Capture){dialect->path_pattern, matches ? path : NULL};
}

bool dialect_holds_json(const Dialect *dialect, const char *heading)
{
    for (char **name = dialect ? dialect->json_columns : NULL; name && *name; name++)
        if (g_ascii_strcasecmp(*name, heading) == 0)
            return true;
    return false;
}

bool dialect_ignores(const Dialect *dialect, const char *heading)
{
    return dialect->unwanted && pattern_matches(dialect->unwanted, heading);
}

char *dialect_plain_name(const Dialect *dialect, const char *heading)
{
    size_t start = 0;
    size_t end = 0;
    bool found =
        dialect->prefix && pattern_find(dialect->prefix, heading, strlen(heading), 0, &start, &end);
    return g_strstrip(g_strdup(found && start == 0 && heading[end] ? heading + end : heading));
}
