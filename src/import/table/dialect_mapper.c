#include "import/table/dialect_mapper.h"

#include "util/string_table.h"
#include "util/text.h"

#define COLUMNS_GROUP "columns"

/* A piece of a compiled template: literal text, a group of the rule's pattern, or a column. */
typedef struct {
    enum { PIECE_TEXT, PIECE_GROUP, PIECE_COLUMN } kind;
    const char *text; /* the literal text, or the group's name */
    size_t column;
    bool is_fallback; /* the B of {A|B}: used only if the pieces before it gave nothing */
} Piece;

/* A RowRule of the dialect, compiled for this table. */
typedef struct {
    Pattern *matches;     /* NULL matches every row */
    GArray *test;         /* of Piece: the template of the text that `matches` is tried on */
    GPtrArray *templates; /* an array of Piece for each output */
} Rule;

/* A column that the dialect adds. */
typedef struct {
    LogField field;     /* FIELDS for an attribute */
    GString *cell;      /* in the current row */
    GHashTable *values; /* the [values FIELD] group: lower-case text -> replacement; or NULL */
} Output;

struct DialectMapper {
    const Dialect *dialect;
    const GPtrArray *header;
    bool path_matches;     /* the dialect's pattern matches the file's path */
    GArray *rules;         /* of Rule */
    GArray *outputs;       /* of Output */
    bool *consumed;        /* for each of the table's columns: a template reads it */
    size_t key_column;     /* the table's column of keys, or SIZE_MAX */
    GStringChunk *strings; /* owns the pieces' texts */
    GString *test;         /* a rule's test, filled in for the current row */
    GPtrArray *cells;      /* the current mapped row */
};

static bool has_group(const Pattern *pattern, const char *name)
{
    return pattern && g_strv_contains(pattern_group_names(pattern), name);
}

/* A name that stands for nothing in this file adds no piece. */
static void add_name(DialectMapper *mapper, GArray *pieces, Pattern *matches, const char *name,
                     bool fallback)
{
    Pattern *in_path = mapper->path_matches ? mapper->dialect->path_pattern : NULL;
    Piece piece = {PIECE_COLUMN, NULL, dialect_column(mapper->header, name), fallback};
    if (has_group(matches, name)) {
        piece = (Piece){PIECE_GROUP, string_chunk_copy(mapper->strings, name), 0, fallback};
    } else if (has_group(in_path, name)) {
        g_autofree char *text = pattern_group(in_path, name);
        piece =
            (Piece){PIECE_TEXT, string_chunk_copy(mapper->strings, text ? text : ""), 0, fallback};
    } else if (piece.column == SIZE_MAX) {
        return;
    }
    g_array_append_val(pieces, piece);
}

/* Compiles the template under `key` in `group`, or else in [columns], into an array of Piece.
 * "{A|B=TEXT}" is A, or B where A is empty, or TEXT if the file has neither. */
static GArray *compile_template(DialectMapper *mapper, const char *group, const char *key,
                                Pattern *matches)
{
    GKeyFile *file = mapper->dialect->file;
    g_autofree char *template = g_key_file_get_value(
        file, g_key_file_has_key(file, group, key, NULL) ? group : COLUMNS_GROUP, key, NULL);
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    for (const char *at = template ? g_strchomp(template) : ""; *at;) {
        bool braced = *at == '{';
        size_t length = strcspn(at + braced, braced ? "}" : "{");
        char *text = g_string_chunk_insert_len(mapper->strings, at + braced, (gssize)length);
        at += length + (braced ? 2 : 0);
        char *default_text = braced ? strchr(text, '=') : NULL;
        if (default_text)
            *default_text++ = '\0';
        g_auto(GStrv) names = g_strsplit(braced ? text : "", "|", -1);
        size_t before = pieces->len;
        for (char **name = names; *name; name++)
            add_name(mapper, pieces, matches, g_strstrip(*name), pieces->len > before);
        if (!braced || (default_text && pieces->len == before))
            g_array_append_vals(
                pieces,
                &(Piece){PIECE_TEXT, default_text ? g_strstrip(default_text) : text, 0, false}, 1);
    }
    return pieces;
}

static GHashTable *read_values(GKeyFile *file, const char *key)
{
    g_autofree char *group = g_strconcat("values ", key, NULL);
    g_auto(GStrv) spellings = g_key_file_get_keys(file, group, NULL, NULL);
    GHashTable *values =
        spellings ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) : NULL;
    for (char **spelling = spellings; spellings && *spelling; spelling++)
        g_hash_table_insert(values, g_ascii_strdown(*spelling, -1),
                            g_strchomp(g_key_file_get_value(file, group, *spelling, NULL)));
    return values;
}

static Rule *rule_at(const DialectMapper *mapper, size_t index)
{
    return &g_array_index(mapper->rules, Rule, index);
}

static const char *group_at(const Dialect *dialect, size_t index)
{
    return index < dialect->rules->len ? g_array_index(dialect->rules, RowRule, index).group
                                       : COLUMNS_GROUP;
}

/* Marks the columns that the pieces read. Returns `first`, or if that is SIZE_MAX, the first
 * such column. */
static size_t mark_consumed(DialectMapper *mapper, const GArray *pieces, size_t first)
{
    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        if (piece->kind == PIECE_COLUMN) {
            mapper->consumed[piece->column] = true;
            first = first == SIZE_MAX ? piece->column : first;
        }
    }
    return first;
}

/* Adds the output for `key`, unless nothing in this file could fill it. The output takes the
 * heading of the column that it comes from, which may state a unit and is the name that the user
 * knows. */
static void add_output(DialectMapper *mapper, const char *key, RowReader *row_reader)
{
    size_t source = SIZE_MAX;
    bool filled = false;
    for (size_t i = 0; i < mapper->rules->len; i++) {
        Rule *rule = rule_at(mapper, i);
        GArray *pieces = compile_template(mapper, group_at(mapper->dialect, i), key, rule->matches);
        g_ptr_array_add(rule->templates, pieces);
        source = mark_consumed(mapper, pieces, source);
        filled |= pieces->len > 0;
    }
    for (size_t i = 0; !filled && i < mapper->rules->len; i++)
        g_ptr_array_set_size(rule_at(mapper, i)->templates, (int)mapper->outputs->len);
    if (!filled)
        return;
    Output output = {field_from_name(key), g_string_new(NULL),
                     read_values(mapper->dialect->file, key)};
    g_array_append_val(mapper->outputs, output);
    if (output.field == FIELD_KEY)
        mapper->key_column = source;
    if (output.field == FIELDS)
        row_reader_add_column(row_reader, key + strlen(ATTRIBUTE_PREFIX),
                              (ColumnRole){COLUMN_FROM_DIALECT, FIELDS});
    else
        row_reader_add_column(row_reader, source == SIZE_MAX ? key : mapper->header->pdata[source],
                              (ColumnRole){COLUMN_FROM_DIALECT, output.field});
}

static void add_outputs(DialectMapper *mapper, const ImportOptions *options, RowReader *row_reader)
{
    const Dialect *dialect = mapper->dialect;
    g_autoptr(StringTable) outputs = string_table_new();
    for (size_t i = 0; i <= dialect->rules->len; i++) {
        g_auto(GStrv) keys = g_key_file_get_keys(dialect->file, group_at(dialect, i), NULL, NULL);
        for (char **key = keys; keys && *key; key++)
            if (field_from_name(*key) < FIELDS ? !options->column_map[field_from_name(*key)]
                                               : g_str_has_prefix(*key, ATTRIBUTE_PREFIX))
                string_table_add(outputs, *key);
    }
    for (size_t i = 0; i < outputs->count; i++)
        add_output(mapper, outputs->items[i], row_reader);
}

DialectMapper *dialect_mapper_new(const Dialect *dialect, const GPtrArray *header,
                                  const EventSink *sink, RowReader *row_reader)
{
    const SourcePath *source_path = sink->source;
    DialectMapper *mapper = g_new(DialectMapper, 1);
    *mapper = (DialectMapper){
        .dialect = dialect,
        .header = header,
        .path_matches = dialect->path_pattern &&
                        pattern_matches(dialect->path_pattern,
                                        source_path->path ? source_path->path : source_path->name),
        .rules = g_array_new(false, false, sizeof(Rule)),
        .outputs = g_array_new(false, false, sizeof(Output)),
        .consumed = g_new0(bool, header->len + 1),
        .key_column = SIZE_MAX,
        .strings = g_string_chunk_new(256),
        .test = g_string_new(NULL),
        .cells = g_ptr_array_new()};
    for (size_t i = 0; i < MAX(dialect->rules->len, 1); i++) {
        Rule rule = {i < dialect->rules->len ? g_array_index(dialect->rules, RowRule, i).pattern
                                             : NULL,
                     compile_template(mapper, group_at(dialect, i), "if", NULL),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
        mark_consumed(mapper, rule.test, 0);
        g_array_append_val(mapper->rules, rule);
    }
    for (char **need = dialect->required_headings; *need; need++)
        mapper->consumed[MIN(dialect_column(header, *need), header->len)] = true;
    add_outputs(mapper, sink->options, row_reader);
    for (size_t i = 0; i < header->len; i++)
        row_reader_add_column(
            row_reader, header->pdata[i],
            (ColumnRole){mapper->consumed[i] ? COLUMN_CONSUMED : COLUMN_FROM_HEADING, FIELDS});
    return mapper;
}

void dialect_mapper_free(DialectMapper *mapper)
{
    for (size_t i = 0; i < mapper->rules->len; i++) {
        g_array_unref(rule_at(mapper, i)->test);
        g_ptr_array_unref(rule_at(mapper, i)->templates);
    }
    for (size_t i = 0; i < mapper->outputs->len; i++) {
        Output *output = &g_array_index(mapper->outputs, Output, i);
        g_string_free(output->cell, true);
        g_clear_pointer(&output->values, g_hash_table_unref);
    }
    g_array_unref(mapper->rules);
    g_array_unref(mapper->outputs);
    g_free(mapper->consumed);
    g_string_chunk_free(mapper->strings);
    g_string_free(mapper->test, true);
    g_ptr_array_unref(mapper->cells);
    g_free(mapper);
}

size_t dialect_mapper_key_column(const DialectMapper *mapper)
{
    return mapper->key_column;
}

static void fill_template(GString *text, const GArray *pieces, Pattern *matches, char **cells,
                          size_t count)
{
    g_string_truncate(text, 0);
    for (size_t i = 0, start = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        start = piece->is_fallback ? start : text->len;
        if (text->len > start)
            continue;
        if (piece->kind == PIECE_TEXT) {
            g_string_append(text, piece->text);
        } else if (piece->kind == PIECE_GROUP) {
            g_autofree char *group = pattern_group(matches, piece->text);
            g_string_append(text, group ? group : "");
        } else if (piece->column < count) {
            g_string_append(text, cells[piece->column]);
        }
    }
}

static const Rule *find_rule(DialectMapper *mapper, char **cells, size_t count)
{
    for (size_t i = 0; i < mapper->rules->len; i++) {
        const Rule *rule = rule_at(mapper, i);
        fill_template(mapper->test, rule->test, NULL, cells, count);
        char *subject = mapper->header->len > 0 ? mapper->test->str : cells[0];
        if (!rule->matches || pattern_matches(rule->matches, g_strstrip(subject)))
            return rule;
    }
    return NULL;
}

GPtrArray *dialect_mapper_map_row(DialectMapper *mapper, char **cells, size_t count)
{
    const Rule *rule = find_rule(mapper, cells, count);
    if (!rule)
        return NULL;
    g_ptr_array_set_size(mapper->cells, 0);
    for (size_t i = 0; i < mapper->outputs->len; i++) {
        const Output *output = &g_array_index(mapper->outputs, Output, i);
        fill_template(output->cell, rule->templates->pdata[i], rule->matches, cells, count);
        g_autofree char *lower = output->values ? g_ascii_strdown(output->cell->str, -1) : NULL;
        const char *replacement =
            lower ? g_hash_table_lookup(output->values, g_strstrip(lower)) : NULL;
        g_ptr_array_add(
            mapper->cells,
            (replacement ? g_string_assign(output->cell, replacement) : output->cell)->str);
    }
    for (size_t i = 0; i < MIN(count, mapper->header->len); i++)
        g_ptr_array_add(mapper->cells, cells[i]);
    return mapper->cells;
}
