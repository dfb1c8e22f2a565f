#include "import/table/dialect.h"

#include "util/embedded.h"
#include "util/text.h"

#include <math.h>

#define SETTINGS "dialect"
#define BUILT_IN "dialects/"

enum { FIRST_LINES = 40 };

static void rule_clear(void *data)
{
    RowRule *rule = data;
    g_free(rule->group);
    g_clear_pointer(&rule->pattern, pattern_free);
}

void dialect_free(Dialect *dialect)
{
    g_free(dialect->name);
    g_free(dialect->title);
    g_free(dialect->path);
    g_key_file_unref(dialect->file);
    g_strfreev(dialect->required_headings);
    g_clear_pointer(&dialect->path_pattern, pattern_free);
    g_array_unref(dialect->rules);
    g_free(dialect->lost_values);
    g_free(dialect);
}

/* A key's raw value, so that a backslash reaches a pattern unchanged; empty if the key is
 * absent. The caller frees the value. */
static char *setting(const Dialect *dialect, const char *group, const char *key)
{
    char *value = g_key_file_get_value(dialect->file, group, key, NULL);
    return value ? g_strchomp(value) : g_strdup("");
}

/* Reads a setting that is one of two words, `first` by default. `*chosen` says whether it is
 * `second`. */
static bool read_choice(const Dialect *dialect, const char *key, const char *first,
                        const char *second, bool *chosen, GError **error)
{
    g_autofree char *value = setting(dialect, SETTINGS, key);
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
    g_autofree char *list = setting(dialect, SETTINGS, key);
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
    fail(error, "%s takes %s numbers, with commas between", key, wanted ? "two" : "some");
    return NULL;
}

static bool read_settings(Dialect *dialect, GError **error)
{
    dialect->title = setting(dialect, SETTINGS, "title");
    g_autofree char *needs = setting(dialect, SETTINGS, "needs");
    dialect->required_headings = g_strsplit(needs, ",", -1);
    for (char **heading = dialect->required_headings; *heading; heading++)
        g_strstrip(*heading);
    g_autofree char *unit = setting(dialect, SETTINGS, "time_unit");
    dialect->time_unit_ns = time_unit_from_name(unit);
    if (*unit && !dialect->time_unit_ns)
        return fail(error, "time_unit is min, s, ms, us, ns or ticks");
    g_autofree char *path = setting(dialect, SETTINGS, "path");
    dialect->path_pattern = *path ? pattern_new(path, CASE_IGNORED, error) : NULL;
    g_autofree double *screen = read_numbers(dialect, "screen", 2, &(size_t){0}, error);
    g_autofree double *valid = read_numbers(dialect, "valid", 2, &(size_t){0}, error);
    dialect->lost_values = read_numbers(dialect, "lost", 0, &dialect->lost_count, error);
    dialect->screen_width = screen ? screen[0] : NAN;
    dialect->screen_height = screen ? screen[1] : NAN;
    dialect->min_valid = valid ? valid[0] : NAN;
    dialect->max_valid = valid ? valid[1] : NAN;
    if (*error ||
        !read_choice(dialect, "places", "pixels", "fractions", &dialect->fractions, error) ||
        !read_choice(dialect, "y_axis", "down", "up", &dialect->y_up, error) ||
        !read_choice(dialect, "buttons", "placed", "at the last place", &dialect->carries_position,
                     error) ||
        !read_choice(dialect, "quotes", "usual", "bare", &dialect->bare_quotes, error))
        return false;
    bool has_screen = dialect->screen_width > 0 && dialect->screen_height > 0;
    if ((dialect->fractions || dialect->y_up) && !has_screen)
        return fail(
            error,
            "fractions, or a y axis that points up, need a screen, as in screen = 1920, 1080");
    return true;
}

static bool is_known_key(const char *group, const char *key)
{
    if (g_str_equal(group, SETTINGS))
        return word_in_list(
            key, "title needs path time_unit places y_axis screen lost valid buttons quotes");
    LogField field = field_from_name(key);
    return (field < FIELDS && g_str_equal(key, field_name(field))) ||
           g_str_has_prefix(key, ATTRIBUTE_PREFIX) ||
           (g_str_has_prefix(group, "rows ") && word_in_list(key, "if matches"));
}

static bool check_keys(const Dialect *dialect, const char *group, GError **error)
{
    bool of_settings = g_str_equal(group, SETTINGS);
    g_auto(GStrv) keys = g_key_file_get_keys(dialect->file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = setting(dialect, group, *key);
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
    if (!g_str_has_prefix(group, "rows "))
        return fail(
            error, "[%s] is none of [dialect], [columns], [rows NAME], [values FIELD] and [sample]",
            text_excerpt(group).text);
    g_autofree char *matches = setting(dialect, group, "matches");
    RowRule rule = {g_strdup(group), pattern_new(matches, CASE_IGNORED, error)};
    g_array_append_val(dialect->rules, rule);
    return rule.pattern && check_keys(dialect, group, error);
}

Dialect *dialect_parse(const char *source, bool built_in, const char *text, size_t size,
                       GError **error)
{
    g_autoptr(Dialect) dialect = g_new(Dialect, 1);
    *dialect = (Dialect){.name = g_path_get_basename(source),
                         .path = built_in ? NULL : g_strdup(source),
                         .file = g_key_file_new(),
                         .rules = g_array_new(false, false, sizeof(RowRule))};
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
    if (!cause && dialect->required_headings && !*dialect->required_headings &&
        dialect->rules->len == 0)
        fail(&cause,
             "it has neither needs, to know a header by, nor [rows NAME], to know a line by");
    if (!cause)
        return g_steal_pointer(&dialect);
    fail(error, "%s: %s", source, cause->message);
    return NULL;
}

char *dialects_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "actlex", "dialects", NULL);
}

const Dialect *dialect_find(const GPtrArray *dialects, const char *name)
{
    for (size_t i = 0; i < dialects->len; i++)
        if (g_ascii_strcasecmp(((const Dialect *)dialects->pdata[i])->name, name) == 0)
            return dialects->pdata[i];
    return NULL;
}

/* Takes the dialect, which is NULL after a failure. */
static bool add_unless_known(GPtrArray *dialects, Dialect *dialect)
{
    if (dialect && dialect_find(dialects, dialect->name))
        dialect_free(dialect);
    else if (dialect)
        g_ptr_array_add(dialects, dialect);
    return dialect != NULL;
}

GPtrArray *dialects_load(const char *first, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *own = dialects_folder();
    g_autoptr(GDir) folder = g_dir_open(own, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
        if (has_extension(name, DIALECT_EXTENSION) && *name != '.')
            g_ptr_array_add(paths, g_build_filename(own, name, NULL));
    g_ptr_array_sort(paths, text_compare);
    if (first)
        g_ptr_array_insert(paths, 0, g_strdup(first));
    g_autoptr(GPtrArray) dialects = g_ptr_array_new_with_free_func((GDestroyNotify)dialect_free);
    for (size_t i = 0; i < paths->len; i++) {
        g_autofree char *text = NULL;
        size_t size = 0;
        if (!g_file_get_contents(paths->pdata[i], &text, &size, error) ||
            !add_unless_known(dialects, dialect_parse(paths->pdata[i], false, text, size, error)))
            return NULL;
    }
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, BUILT_IN) &&
            !add_unless_known(dialects,
                              dialect_parse(file->path, true, file->data, file->size, error)))
            return NULL;
    return g_steal_pointer(&dialects);
}

size_t dialect_column(const GPtrArray *header, const char *name)
{
    g_autofree char *wanted = text_fold(name);
    char *(*const spellings[])(const char *) = {text_fold, heading_normalise};
    for (size_t way = 0; way < G_N_ELEMENTS(spellings); way++) {
        for (size_t i = 0; i < header->len; i++) {
            g_autofree char *spelt = spellings[way](header->pdata[i]);
            if (g_str_equal(spelt, wanted))
                return i;
        }
    }
    return SIZE_MAX;
}

bool dialect_matches_header(const Dialect *dialect, const GPtrArray *header)
{
    for (char **heading = dialect->required_headings; *heading; heading++) {
        g_auto(GStrv) names = g_strsplit(*heading, "|", -1);
        char **name = names;
        while (*name && dialect_column(header, *name) == SIZE_MAX)
            name++;
        if (!*name)
            return false;
    }
    return true;
}

bool dialect_matches_text(const Dialect *dialect, const char *text)
{
    for (size_t number = 0; *text && number < FIRST_LINES; number++) {
        g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));
        text += strlen(line);
        text += strspn(text, "\r\n");
        g_strstrip(line);
        for (size_t i = 0; i < dialect->rules->len; i++)
            if (pattern_matches(g_array_index(dialect->rules, RowRule, i).pattern, line))
                return true;
    }
    return false;
}
