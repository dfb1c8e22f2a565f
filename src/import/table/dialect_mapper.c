#include "import/table/dialect_mapper.h"

#include "import/table/release_queue.h"
#include "import/table/template.h"
#include "util/string_table.h"
#include "util/text.h"

#include <math.h>

/* A [rows] or [groups] section, compiled for this table. */
typedef struct {
    const char *group;    /* its name in the key file */
    Capture capture;      /* of its `matches` */
    Template *test;       /* its `if` */
    GString *subject;     /* that, filled in for the current row */
    GPtrArray *templates; /* of a [rows] section: a Template or NULL for each output */
} Rule;

/* A column that the dialect adds. */
typedef struct {
    const char *key;    /* a field's name, or an attribute's with its prefix */
    LogField field;     /* FIELDS for an attribute */
    GString *cell;      /* in the current row */
    GHashTable *values; /* the [values FIELD] group: text in any case -> replacement; or NULL */
    size_t place;       /* in the mapped row; SIZE_MAX while nothing in the file can fill it */
} Output;

/* How the templates use one of the table's columns. */
typedef enum { NOT_NAMED, ONLY_TESTED, READ_INTO_FIELD } TemplateUse;

struct DialectMapper {
    const Dialect *dialect;
    const Header *header;
    EventSink *sink;
    RowReader *rows;
    Capture path;
    Rule *rules; /* the [groups] sections, and then the [rows] sections, or [columns] as one */
    size_t group_count, rule_count;
    StringTable *keys; /* of the outputs */
    Output *outputs;
    const Output *by_field[FIELDS]; /* or NULL */
    GArray *places;     /* of size_t: each own column's place in the mapped row, or SIZE_MAX */
    StringTable *names; /* under which columns are kept */
    size_t key_column;  /* the table's column of keys, or SIZE_MAX */
    GPtrArray *cells;   /* the current mapped row */
    char empty[1];
    ReleaseQueue *releases; /* if rows name their event and also have a release; or NULL */
    double last_time;
};

static guint hash_any_case(const void *key)
{
    guint hash = 0;
    for (const char *at = key; *at; at++)
        hash = 33 * hash + ((guchar)*at | 0x20U);
    return hash;
}

static gboolean equal_any_case(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static GHashTable *read_values(const Dialect *dialect, const char *key)
{
    g_autofree char *group = g_strconcat("values ", key, NULL);
    g_auto(GStrv) spellings = g_key_file_get_keys(dialect->file, group, NULL, NULL);
    GHashTable *values =
        spellings ? g_hash_table_new_full(hash_any_case, equal_any_case, g_free, g_free) : NULL;
    for (char **spelling = spellings; spellings && *spelling; spelling++)
        g_hash_table_insert(values, g_strdup(*spelling), dialect_value(dialect, group, *spelling));
    return values;
}

static void add_keys(DialectMapper *mapper, const char *group)
{
    g_auto(GStrv) keys = g_key_file_get_keys(mapper->dialect->file, group, NULL, NULL);
    for (char **key = keys; keys && *key; key++) {
        LogField field = field_from_name(*key);
        if (field < FIELDS ? !mapper->sink->options->column_map[field]
                           : g_str_has_prefix(*key, ATTRIBUTE_PREFIX))
            string_table_add(mapper->keys, *key);
    }
}

static void free_template(void *template)
{
    if (template)
        template_free(template);
}

static void add_rule(DialectMapper *mapper, RowRule rule)
{
    mapper->rules[mapper->rule_count++] = (Rule){rule.group,
                                                 {rule.pattern, NULL},
                                                 NULL,
                                                 g_string_new(NULL),
                                                 g_ptr_array_new_with_free_func(free_template)};
    add_keys(mapper, rule.group);
}

DialectMapper *dialect_mapper_new(const Dialect *dialect, const Header *header, EventSink *sink,
                                  RowReader *rows)
{
    DialectMapper *mapper = g_new(DialectMapper, 1);
    *mapper = (DialectMapper){dialect,
                              header,
                              sink,
                              rows,
                              dialect_match_path(dialect, sink->source),
                              .rules = g_new(Rule, dialect->groups->len + dialect->rules->len + 1),
                              .group_count = dialect->groups->len,
                              .keys = string_table_new(),
                              .places = g_array_new(false, false, sizeof(size_t)),
                              .names = string_table_new(),
                              .key_column = SIZE_MAX,
                              .cells = g_ptr_array_new()};
    for (size_t i = 0; i < dialect->groups->len; i++)
        add_rule(mapper, g_array_index(dialect->groups, RowRule, i));
    for (size_t i = 0; i < dialect->rules->len; i++)
        add_rule(mapper, g_array_index(dialect->rules, RowRule, i));
    if (dialect->rules->len == 0)
        add_rule(mapper, (RowRule){(char *)COLUMNS_GROUP, NULL});
    add_keys(mapper, COLUMNS_GROUP);
    mapper->outputs = g_new(Output, mapper->keys->count);
    for (size_t i = 0; i < mapper->keys->count; i++) {
        const char *key = mapper->keys->items[i];
        Output *output = &mapper->outputs[i];
        *output = (Output){key, field_from_name(key), g_string_new(NULL), read_values(dialect, key),
                           SIZE_MAX};
        if (output->field < FIELDS)
            mapper->by_field[output->field] = output;
        else
            string_table_add(mapper->names, key + strlen(ATTRIBUTE_PREFIX));
    }
    if (mapper->by_field[FIELD_EVENT] && mapper->by_field[FIELD_TIME] &&
        mapper->by_field[FIELD_RELEASE])
        mapper->releases = release_queue_new();
    return mapper;
}

void dialect_mapper_free(DialectMapper *mapper)
{
    for (size_t i = 0; i < mapper->rule_count; i++) {
        free_template(mapper->rules[i].test);
        g_string_free(mapper->rules[i].subject, true);
        g_ptr_array_unref(mapper->rules[i].templates);
    }
    for (size_t i = 0; i < mapper->keys->count; i++) {
        g_string_free(mapper->outputs[i].cell, true);
        g_clear_pointer(&mapper->outputs[i].values, g_hash_table_unref);
    }
    g_free(mapper->rules);
    g_free(mapper->outputs);
    string_table_free(mapper->keys);
    string_table_free(mapper->names);
    g_array_unref(mapper->places);
    g_ptr_array_unref(mapper->cells);
    g_clear_pointer(&mapper->releases, release_queue_free);
    g_free(mapper);
}

/* Compiles the rule's template for `key`, or else that of [columns], and records the use of its
 * columns. */
static Template *compile(const DialectMapper *mapper, const Rule *rule, const char *key,
                         const GPtrArray *captures, TemplateUse *uses)
{
    const Dialect *dialect = mapper->dialect;
    g_autofree char *text = dialect_value(
        dialect,
        g_key_file_has_key(dialect->file, rule->group, key, NULL) ? rule->group : COLUMNS_GROUP,
        key);
    Template *template = template_compile(text, (TemplateScope){captures, mapper->header});
    const GArray *columns = template_columns(template);
    TemplateUse use = g_str_equal(key, "if") ? ONLY_TESTED : READ_INTO_FIELD;
    for (size_t i = 0; i < columns->len; i++)
        uses[g_array_index(columns, size_t, i)] = MAX(uses[g_array_index(columns, size_t, i)], use);
    return template;
}

/* A rule's `if` can use the groups of the path and of the [groups] sections before it. Its other
 * templates can also use its own. */
static void compile_rules(DialectMapper *mapper, TemplateUse *uses)
{
    g_autoptr(GPtrArray) captures = g_ptr_array_new();
    if (mapper->path.subject)
        g_ptr_array_add(captures, &mapper->path);
    for (size_t i = 0; i < mapper->rule_count; i++) {
        Rule *rule = &mapper->rules[i];
        free_template(rule->test);
        rule->test = compile(mapper, rule, "if", captures, uses);
        g_ptr_array_insert(captures, 0, &rule->capture);
        if (i < mapper->group_count)
            continue;
        g_ptr_array_set_size(rule->templates, 0);
        for (size_t k = 0; k < mapper->keys->count; k++) {
            Template *template = compile(mapper, rule, mapper->keys->items[k], captures, uses);
            if (!template_is_bound(template))
                g_clear_pointer(&template, template_free);
            g_ptr_array_add(rule->templates, template);
        }
        g_ptr_array_remove_index(captures, 0);
    }
}

static size_t add_column(DialectMapper *mapper, const char *heading, ColumnRole role)
{
    row_reader_add_column(mapper->rows, heading, role);
    g_ptr_array_add(mapper->cells, mapper->empty);
    return mapper->cells->len - 1;
}

/* Adds the output once something in the file can fill it. It takes the heading of the column that
 * it comes from, which may state a unit and is the name that the user knows. */
static bool add_output(DialectMapper *mapper, size_t index, GError **error)
{
    Output *output = &mapper->outputs[index];
    const char *heading = NULL;
    bool bound = false;
    for (size_t i = mapper->group_count; i < mapper->rule_count; i++) {
        const Template *template = mapper->rules[i].templates->pdata[index];
        bound |= template != NULL;
        if (!template || template_columns(template)->len == 0)
            continue;
        size_t column = g_array_index(template_columns(template), size_t, 0);
        const char *source = mapper->header->headings->pdata[column];
        if (!heading && output->field == FIELD_KEY)
            mapper->key_column = column;
        if (!heading || heading_length_unit(source) > heading_length_unit(heading))
            heading = source;
    }
    if (!bound || output->place != SIZE_MAX)
        return true;
    if (heading && output->field == FIELD_X && heading_length_unit(heading) == LENGTH_MILLIMETRES) {
        fail(error,
             "%s: column \"%s\" is in millimetres, and the file does not say how many make a "
             "pixel",
             mapper->sink->source->name, heading);
        return error_hint(error, "export the positions in pixels");
    }
    if (output->field == FIELDS)
        heading = output->key + strlen(ATTRIBUTE_PREFIX);
    bool is_queued = output->field == FIELD_RELEASE && mapper->releases;
    output->place = add_column(mapper, heading ? heading : output->key,
                               is_queued ? (ColumnRole){COLUMN_CONSUMED, FIELDS}
                                         : (ColumnRole){COLUMN_FROM_DIALECT, output->field});
    return true;
}

bool heading_is_chosen(const char *heading, const ImportOptions *options)
{
    return heading_match(heading, options->column_map).rank < 0;
}

/* A column that is only tested keeps its usual meaning, unless the dialect gives that field. */
static bool is_consumed(const DialectMapper *mapper, const char *heading, TemplateUse use)
{
    if (use == READ_INTO_FIELD || mapper->dialect->keeps_others)
        return use == READ_INTO_FIELD;
    g_autofree char *bare = heading_normalise(heading);
    if (use == NOT_NAMED && !header_test_names(mapper->dialect->needs, heading, bare))
        return false;
    LogField field = heading_match(heading, mapper->sink->options->column_map).field;
    return field == FIELDS || mapper->by_field[field];
}

/* Returns the column's place in the mapped row, or SIZE_MAX if it has none. */
static size_t add_own_column(DialectMapper *mapper, const char *heading, TemplateUse use)
{
    const Dialect *dialect = mapper->dialect;
    const ImportOptions *options = mapper->sink->options;
    g_autofree char *plain = dialect_plain_name(dialect, heading);
    const char *name = string_table_find(mapper->names, plain) == NO_STRING ? plain : heading;
    if (heading_is_chosen(heading, options))
        return add_column(mapper, heading, ROLE_FROM_HEADING);
    if (dialect_ignores(dialect, heading))
        return SIZE_MAX;
    if (is_consumed(mapper, heading, use) && !heading_is_chosen(name, options))
        return add_column(mapper, heading, (ColumnRole){COLUMN_CONSUMED, FIELDS});
    string_table_add(mapper->names, name);
    bool kept = dialect->keeps_others && !heading_is_chosen(name, options);
    return add_column(mapper, name, kept ? ROLE_KEPT : ROLE_FROM_HEADING);
}

/* A heading without a prefix has the first claim to its name. */
static void reserve_name(DialectMapper *mapper, const char *heading, TemplateUse use)
{
    g_autofree char *plain = dialect_plain_name(mapper->dialect, heading);
    if (g_str_equal(plain, heading) && !dialect_ignores(mapper->dialect, heading) &&
        !is_consumed(mapper, heading, use))
        string_table_add(mapper->names, heading);
}

bool dialect_mapper_add_columns(DialectMapper *mapper, GError **error)
{
    const GPtrArray *headings = mapper->header->headings;
    g_autofree TemplateUse *uses = g_new0(TemplateUse, headings->len + 1);
    compile_rules(mapper, uses);
    for (size_t i = 0; i < mapper->keys->count; i++)
        if (!add_output(mapper, i, error))
            return false;
    for (size_t i = mapper->places->len; i < headings->len; i++)
        reserve_name(mapper, headings->pdata[i], uses[i]);
    for (size_t i = mapper->places->len; i < headings->len; i++) {
        size_t place = add_own_column(mapper, headings->pdata[i], uses[i]);
        g_array_append_val(mapper->places, place);
    }
    return true;
}

size_t dialect_mapper_key_column(const DialectMapper *mapper)
{
    return mapper->key_column;
}

/* Tries the [groups] sections on the row, and returns the first [rows] section that fits it. */
static const Rule *find_rule(DialectMapper *mapper, char **cells, size_t count)
{
    for (size_t i = 0; i < mapper->rule_count; i++) {
        Rule *rule = &mapper->rules[i];
        if (!rule->capture.pattern)
            return rule;
        template_fill(rule->test, cells, count, rule->subject);
        char *subject =
            g_strstrip(mapper->header->headings->len > 0 ? rule->subject->str : cells[0]);
        rule->capture.subject = pattern_matches(rule->capture.pattern, subject) ? subject : NULL;
        if (rule->capture.subject && i >= mapper->group_count)
            return rule;
    }
    return NULL;
}

/* Returns how many cells the mapped row has: it stops short where the table's row does. */
static size_t map_row(DialectMapper *mapper, const Rule *rule, char **cells, size_t count)
{
    char **mapped = (char **)mapper->cells->pdata;
    for (size_t i = 0; i < mapper->keys->count; i++) {
        const Output *output = &mapper->outputs[i];
        if (rule->templates->pdata[i])
            template_fill(rule->templates->pdata[i], cells, count, output->cell);
        else
            g_string_truncate(output->cell, 0);
        char *text = output->cell->str;
        if (output->values && text[strspn(text, " \t")])
            g_strstrip(text);
        const char *replacement = output->values ? g_hash_table_lookup(output->values, text) : NULL;
        if (output->place != SIZE_MAX)
            mapped[output->place] =
                replacement ? g_string_assign(output->cell, replacement)->str : text;
    }
    for (size_t i = 0; i < mapper->places->len; i++) {
        size_t place = g_array_index(mapper->places, size_t, i);
        if (place != SIZE_MAX && i >= count)
            return place;
        if (place != SIZE_MAX)
            mapped[place] = cells[i];
    }
    return mapper->cells->len;
}

static bool pass_releases(DialectMapper *mapper, double time, GError **error)
{
    for (QueuedRow row; mapper->releases && release_queue_take(mapper->releases, time, &row);)
        if (!row_reader_add(mapper->rows, row.cells, row.count, row.line, error))
            return false;
    return true;
}

/* Passes on the releases that are due before the mapped row, and queues its own: the same row with
 * "up" for the "down" that ends its event. A release before its press is one that was not seen. */
static bool queue_release(DialectMapper *mapper, size_t count, size_t line, GError **error)
{
    const Output *event = mapper->by_field[FIELD_EVENT];
    const Output *press = mapper->by_field[FIELD_TIME];
    char *release = mapper->by_field[FIELD_RELEASE]->cell->str;
    double time = g_ascii_strtod(press->cell->str, NULL);
    if (!pass_releases(mapper, time >= mapper->last_time ? time : INFINITY, error))
        return false;
    mapper->last_time = time;
    char *end = NULL;
    double release_time = g_ascii_strtod(release, &end);
    bool is_key = g_str_equal(event->cell->str, "keydown");
    if (end == release || !(release_time >= time) || press->place == SIZE_MAX ||
        !(is_key || g_str_equal(event->cell->str, "mousedown")))
        return true;
    char **cells = (char **)mapper->cells->pdata;
    cells[event->place] = (char *)(is_key ? "keyup" : "mouseup");
    cells[press->place] = release;
    release_queue_add(mapper->releases, release_time, (QueuedRow){cells, count, line});
    cells[event->place] = event->cell->str;
    cells[press->place] = press->cell->str;
    return true;
}

bool dialect_mapper_add_row(DialectMapper *mapper, char **cells, size_t count, size_t line,
                            GError **error)
{
    const Rule *rule = find_rule(mapper, cells, count);
    if (!rule) {
        event_sink_skip(mapper->sink, "rows of other kinds");
        return true;
    }
    size_t mapped = map_row(mapper, rule, cells, count);
    return (!mapper->releases || queue_release(mapper, mapped, line, error)) &&
           row_reader_add(mapper->rows, (char **)mapper->cells->pdata, mapped, line, error);
}

bool dialect_mapper_finish(DialectMapper *mapper, GError **error)
{
    return pass_releases(mapper, INFINITY, error) && row_reader_finish(mapper->rows, error);
}
