#include "import/translation.h"

#include "base/names.h"
#include "base/text.h"

#define COMMON "columns"

/* A piece of a template: text, a group of the row's pattern, or a column. */
typedef struct {
    enum { PIECE_TEXT, PIECE_GROUP, PIECE_COLUMN } kind;
    const char *text; /* or the group's name */
    size_t column;
    bool otherwise; /* it counts only if those before it in its braces were empty */
} Piece;

typedef struct {
    Pattern *matches;     /* NULL for every row */
    GArray *test;         /* of Piece */
    GPtrArray *templates; /* an array of Piece for each output */
} Rule;

typedef struct {
    Field field; /* FIELDS for an attribute */
    GString *cell;
    GHashTable *values; /* spelling in lower case -> ours; or NULL */
} Output;

struct Translation {
    const Dialect *dialect;
    const GPtrArray *header;
    bool path_matches;
    GArray *rules, *outputs;
    bool *consumed; /* for each of the table's columns */
    size_t key_column;
    GStringChunk *strings;
    GString *test;
    GPtrArray *cells;
};

static bool has_group(const Pattern *pattern, const char *name)
{
    return pattern && g_strv_contains(pattern_group_names(pattern), name);
}

/* A name that stands for nothing in this file adds no piece. */
static void add_name(Translation *translation, GArray *pieces, Pattern *matches, const char *name,
                     bool otherwise)
{
    Pattern *in_path = translation->path_matches ? translation->dialect->in_path : NULL;
    Piece piece = {PIECE_COLUMN, NULL, dialect_column(translation->header, name), otherwise};
    if (has_group(matches, name)) {
        piece = (Piece){PIECE_GROUP, text_kept(translation->strings, name), 0, otherwise};
    } else if (has_group(in_path, name)) {
        g_autofree char *text = pattern_group(in_path, name);
        piece =
            (Piece){PIECE_TEXT, text_kept(translation->strings, text ? text : ""), 0, otherwise};
    } else if (piece.column == SIZE_MAX) {
        return;
    }
    g_array_append_val(pieces, piece);
}

static GArray *compile(Translation *translation, const char *group, const char *key,
                       Pattern *matches)
{
    GKeyFile *file = translation->dialect->file;
    g_autofree char *template = g_key_file_get_value(
        file, g_key_file_has_key(file, group, key, NULL) ? group : COMMON, key, NULL);
    GArray *pieces = g_array_new(false, false, sizeof(Piece));
    for (const char *at = template ? g_strchomp(template) : ""; *at;) {
        bool braced = *at == '{';
        size_t length = strcspn(at + braced, braced ? "}" : "{");
        char *text = g_string_chunk_insert_len(translation->strings, at + braced, (gssize)length);
        at += length + (braced ? 2 : 0);
        char *usual = braced ? strchr(text, '=') : NULL; /* for a file that has none of the names */
        if (usual)
            *usual++ = '\0';
        g_auto(GStrv) names = g_strsplit(braced ? text : "", "|", -1);
        size_t before = pieces->len;
        for (char **name = names; *name; name++)
            add_name(translation, pieces, matches, g_strstrip(*name), pieces->len > before);
        if (!braced || (usual && pieces->len == before))
            g_array_append_vals(
                pieces, &(Piece){PIECE_TEXT, usual ? g_strstrip(usual) : text, 0, false}, 1);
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

static Rule *rule_at(const Translation *translation, size_t index)
{
    return &g_array_index(translation->rules, Rule, index);
}

static const char *group_at(const Dialect *dialect, size_t index)
{
    return index < dialect->rules->len ? g_array_index(dialect->rules, RowRule, index).group
                                       : COMMON;
}

/* Returns the first column that the pieces read, or `first` if that is one already. */
static size_t consume(Translation *translation, const GArray *pieces, size_t first)
{
    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        if (piece->kind == PIECE_COLUMN) {
            translation->consumed[piece->column] = true;
            first = first == SIZE_MAX ? piece->column : first;
        }
    }
    return first;
}

/* A column of ours, unless nothing in this file could fill it. It takes the heading of the column
 * that it comes from, which may state a unit and is what the user knows it by. */
static void add_output(Translation *translation, const char *key, Rows *rows)
{
    size_t source = SIZE_MAX;
    bool filled = false;
    for (size_t i = 0; i < translation->rules->len; i++) {
        Rule *rule = rule_at(translation, i);
        GArray *pieces =
            compile(translation, group_at(translation->dialect, i), key, rule->matches);
        g_ptr_array_add(rule->templates, pieces);
        source = consume(translation, pieces, source);
        filled |= pieces->len > 0;
    }
    for (size_t i = 0; !filled && i < translation->rules->len; i++)
        g_ptr_array_set_size(rule_at(translation, i)->templates, (int)translation->outputs->len);
    if (!filled)
        return;
    Output output = {field_named(key), g_string_new(NULL),
                     read_values(translation->dialect->file, key)};
    g_array_append_val(translation->outputs, output);
    if (output.field == FIELD_KEY)
        translation->key_column = source;
    if (output.field == FIELDS)
        rows_add_column(rows, key + strlen(ATTRIBUTE_PREFIX), (Purpose){USED_AS, FIELDS});
    else
        rows_add_column(rows, source == SIZE_MAX ? key : translation->header->pdata[source],
                        (Purpose){USED_AS, output.field});
}

static void add_outputs(Translation *translation, const ImportOptions *options, Rows *rows)
{
    const Dialect *dialect = translation->dialect;
    g_autoptr(Names) outputs = names_new();
    for (size_t i = 0; i <= dialect->rules->len; i++) {
        g_auto(GStrv) keys = g_key_file_get_keys(dialect->file, group_at(dialect, i), NULL, NULL);
        for (char **key = keys; keys && *key; key++)
            if (field_named(*key) < FIELDS ? !options->map[field_named(*key)]
                                           : g_str_has_prefix(*key, ATTRIBUTE_PREFIX))
                names_add(outputs, *key);
    }
    for (size_t i = 0; i < outputs->count; i++)
        add_output(translation, outputs->items[i], rows);
}

Translation *translation_new(const Dialect *dialect, const GPtrArray *header,
                             const Collector *collector, Rows *rows)
{
    const Place *place = collector->place;
    Translation *translation = g_new(Translation, 1);
    *translation = (Translation){
        .dialect = dialect,
        .header = header,
        .path_matches = dialect->in_path &&
                        pattern_matches(dialect->in_path, place->path ? place->path : place->name),
        .rules = g_array_new(false, false, sizeof(Rule)),
        .outputs = g_array_new(false, false, sizeof(Output)),
        .consumed = g_new0(bool, header->len + 1),
        .key_column = SIZE_MAX,
        .strings = g_string_chunk_new(256),
        .test = g_string_new(NULL),
        .cells = g_ptr_array_new()};
    for (size_t i = 0; i < MAX(dialect->rules->len, 1); i++) {
        Rule rule = {i < dialect->rules->len ? g_array_index(dialect->rules, RowRule, i).matches
                                             : NULL,
                     compile(translation, group_at(dialect, i), "if", NULL),
                     g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
        consume(translation, rule.test, 0);
        g_array_append_val(translation->rules, rule);
    }
    for (char **need = dialect->needs; *need; need++)
        translation->consumed[MIN(dialect_column(header, *need), header->len)] = true;
    add_outputs(translation, collector->options, rows);
    for (size_t i = 0; i < header->len; i++)
        rows_add_column(rows, header->pdata[i],
                        (Purpose){translation->consumed[i] ? USED_UP : USED_BY_NAME, FIELDS});
    return translation;
}

void translation_free(Translation *translation)
{
    for (size_t i = 0; i < translation->rules->len; i++) {
        g_array_unref(rule_at(translation, i)->test);
        g_ptr_array_unref(rule_at(translation, i)->templates);
    }
    for (size_t i = 0; i < translation->outputs->len; i++) {
        Output *output = &g_array_index(translation->outputs, Output, i);
        g_string_free(output->cell, true);
        g_clear_pointer(&output->values, g_hash_table_unref);
    }
    g_array_unref(translation->rules);
    g_array_unref(translation->outputs);
    g_free(translation->consumed);
    g_string_chunk_free(translation->strings);
    g_string_free(translation->test, true);
    g_ptr_array_unref(translation->cells);
    g_free(translation);
}

size_t translation_key_column(const Translation *translation)
{
    return translation->key_column;
}

static void fill(GString *text, const GArray *pieces, Pattern *matches, char **cells, size_t count)
{
    g_string_truncate(text, 0);
    for (size_t i = 0, start = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        start = piece->otherwise ? start : text->len;
        if (text->len > start)
            continue;
        g_autofree char *group =
            piece->kind == PIECE_GROUP ? pattern_group(matches, piece->text) : NULL;
        const char *part = piece->kind == PIECE_TEXT    ? piece->text
                           : piece->kind == PIECE_GROUP ? group
                           : piece->column < count      ? cells[piece->column]
                                                        : NULL;
        g_string_append(text, part ? part : "");
    }
}

static const Rule *find_rule(Translation *translation, char **cells, size_t count)
{
    for (size_t i = 0; i < translation->rules->len; i++) {
        const Rule *rule = rule_at(translation, i);
        fill(translation->test, rule->test, NULL, cells, count);
        char *subject = translation->header->len > 0 ? translation->test->str : cells[0];
        if (!rule->matches || pattern_matches(rule->matches, g_strstrip(subject)))
            return rule;
    }
    return NULL;
}

GPtrArray *translate_row(Translation *translation, char **cells, size_t count)
{
    const Rule *rule = find_rule(translation, cells, count);
    if (!rule)
        return NULL;
    g_ptr_array_set_size(translation->cells, 0);
    for (size_t i = 0; i < translation->outputs->len; i++) {
        const Output *output = &g_array_index(translation->outputs, Output, i);
        fill(output->cell, rule->templates->pdata[i], rule->matches, cells, count);
        g_autofree char *lower = output->values ? g_ascii_strdown(output->cell->str, -1) : NULL;
        const char *ours = lower ? g_hash_table_lookup(output->values, g_strstrip(lower)) : NULL;
        g_ptr_array_add(translation->cells,
                        (ours ? g_string_assign(output->cell, ours) : output->cell)->str);
    }
    for (size_t i = 0; i < MIN(count, translation->header->len); i++)
        g_ptr_array_add(translation->cells, cells[i]);
    return translation->cells;
}
