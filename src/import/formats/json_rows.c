#include "import/formats/json_rows.h"

#include "import/limits.h"
#include "import/table/record_adapter.h"
#include "import/table/table_reader.h"

enum { MAX_OUTER_RECORDS = 4, MAX_NAMED_DEPTH = 3 };

struct JsonRows {
    EventSink *sink;
    RecordAdapter *records; /* NULL before the first row */
    bool flat;              /* the first record was a row, so no later one is a table */
    size_t row_depth;       /* how many records surround the first row */
    const Json *outer[MAX_OUTER_RECORDS]; /* whose members the current row shares */
    size_t depth;                         /* of `outer` */
    size_t line;
    GError **error;
};

JsonRows *json_rows_new(EventSink *sink)
{
    JsonRows *rows = g_new0(JsonRows, 1);
    rows->sink = sink;
    return rows;
}

void json_rows_free(JsonRows *rows)
{
    g_clear_pointer(&rows->records, record_adapter_free);
    g_free(rows);
}

/* A record's names and values, from which its dialect or its kind is told. */
typedef struct {
    Header *header;
    GPtrArray *cells; /* of char *: a scalar's text, "[" for a list, and otherwise "" */
} Outline;

static Outline outline_new(void)
{
    return (Outline){header_new(), g_ptr_array_new()};
}

static void outline_clear(Outline *outline)
{
    header_free(outline->header);
    g_ptr_array_unref(outline->cells);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, outline_clear)

static void outline_add(Outline outline, const char *name, const Json *value, size_t depth)
{
    if (outline.cells->len == MAX_TABLE_COLUMNS)
        return;
    const char *text = json_is(value, JSON_ARRAY) ? "[" : json_text(value);
    header_add(outline.header, name);
    g_ptr_array_add(outline.cells, (char *)(text ? text : ""));
    for (size_t i = 0;
         depth < MAX_NAMED_DEPTH && json_is(value, JSON_OBJECT) && json_child(value, i); i++) {
        g_autofree char *dotted = g_strdup_printf("%.200s.%.200s", name, json_child(value, i)->key);
        outline_add(outline, dotted, json_child(value, i), depth + 1);
    }
}

static Outline outline_of(const Json *object)
{
    Outline outline = outline_new();
    for (size_t i = 0; json_child(object, i); i++)
        outline_add(outline, json_child(object, i)->key, json_child(object, i), 1);
    return outline;
}

/* Chooses the dialect by the first row. */
static bool start(JsonRows *rows, Outline outline)
{
    const Dialect *dialect = table_dialect(rows->sink, outline.header, outline.cells, rows->error);
    if (!*rows->error)
        rows->records = record_adapter_new(rows->sink, dialect);
    rows->row_depth = rows->depth;
    return !*rows->error;
}

/* Puts an outer record's members but for its lists, which hold the rows. Neither pandas' schema nor
 * a page's link to the next says anything of them. */
static void put_outer(JsonRows *rows, const Json *outer)
{
    const Json *member = NULL;
    for (size_t i = 0; (member = json_child(outer, i)); i++) {
        bool is_envelope = (g_str_equal(member->key, "schema") && json_member(member, "fields")) ||
                           (g_str_equal(member->key, "next") && json_member(outer, "results"));
        if (member->type != JSON_ARRAY && !is_envelope)
            record_adapter_put_member(rows->records, member->key, member);
    }
}

static void reject(JsonRows *rows, const char *reason)
{
    event_sink_count_row(rows->sink, rows->line,
                         g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, reason));
}

static bool read_row(JsonRows *rows, const Json *row)
{
    if (!rows->records) {
        g_auto(Outline) outline = outline_of(row);
        if (!start(rows, outline))
            return false;
    }
    for (size_t i = 0; i < rows->depth; i++)
        put_outer(rows, rows->outer[i]);
    const Json *member = NULL;
    for (size_t i = 0; (member = json_child(row, i)); i++)
        record_adapter_put_member(rows->records, member->key, member);
    return record_adapter_end(rows->records, rows->line, rows->error);
}

/* Whether a dialect knows the record, or one of its values says what happened. */
static bool is_row(const JsonRows *rows, const Json *record)
{
    const ImportOptions *options = rows->sink->options;
    g_auto(Outline) outline = outline_of(record);
    for (size_t i = 0; i < options->dialects->len; i++)
        if (header_test_passes(((const Dialect *)options->dialects->pdata[i])->needs,
                               outline.header, outline.cells))
            return true;
    for (size_t i = 0; i < outline.cells->len; i++) {
        const char *cell = outline.cells->pdata[i];
        LogField field =
            heading_match(outline.header->headings->pdata[i], options->column_map).field;
        if (*cell && !g_str_equal(cell, "[") &&
            (field == FIELD_EVENT || field == FIELD_ACTION || field == FIELD_KEY ||
             field == FIELD_X))
            return true;
    }
    return false;
}

static bool is_list_of(const Json *value, JsonType type)
{
    return json_is(json_item(value, 0), type);
}

/* The record's list of rows, or NULL: `events`, or else its longest list of objects. The first row
 * settles how deep rows lie. */
static const Json *inner_rows(JsonRows *rows, const Json *record)
{
    const Json *events = json_member(record, "events");
    if (rows->depth == MAX_OUTER_RECORDS)
        return NULL;
    if (rows->depth == 0 && is_list_of(events, JSON_OBJECT) && !json_member(record, "type") &&
        !json_member(record, "event"))
        return events;
    if (rows->records && rows->depth >= rows->row_depth)
        return NULL;
    const Json *longest = NULL;
    size_t lists = 0;
    for (size_t i = 0; json_child(record, i); i++) {
        const Json *member = json_child(record, i);
        lists += is_list_of(member, JSON_OBJECT);
        if (is_list_of(member, JSON_OBJECT) && json_length(member) > json_length(longest))
            longest = member;
    }
    if (!longest || (!rows->records && is_row(rows, record)))
        return NULL;
    if (is_list_of(events, JSON_OBJECT))
        return events;
    if (lists > 1)
        event_sink_note(rows->sink,
                        "of several lists in a record, only the longest was read: %.40s",
                        longest->key);
    return longest;
}

static bool has_empty_list(const Json *record)
{
    for (size_t i = 0; json_child(record, i); i++)
        if (json_is(json_child(record, i), JSON_ARRAY) && json_length(json_child(record, i)) == 0)
            return true;
    return false;
}

static bool read_record(JsonRows *rows, const Json *record)
{
    if (record->type != JSON_OBJECT) {
        reject(rows, "this record is not a JSON object");
        return true;
    }
    const Json *list = inner_rows(rows, record);
    bool may_be_outer = !rows->records || rows->depth < rows->row_depth;
    if (!list && may_be_outer && has_empty_list(record) && !is_row(rows, record)) {
        event_sink_skip(rows->sink, "records without events");
        return true;
    }
    if (!list)
        return read_row(rows, record);
    rows->outer[rows->depth++] = record;
    bool ok = true;
    for (size_t i = 0; ok && i < json_length(list); i++)
        ok = read_record(rows, json_item(list, i));
    rows->depth--;
    return ok;
}

static bool is_index(const char *key)
{
    return g_ascii_isdigit(*key);
}

/* Whether the members are two or more columns of one length: lists, or objects by row number. */
static bool has_columns(const Json *record)
{
    const Json *first = json_child(record, 0);
    const Json *cell = json_child(first, 0);
    if (!cell || !json_child(record, 1) || (cell->key && !is_index(cell->key)))
        return false;
    for (size_t i = 0; json_child(record, i); i++) {
        const Json *column = json_child(record, i);
        if (column->type != first->type || column->items->len != first->items->len ||
            (column->type == JSON_ARRAY && json_child(column, 0)->items))
            return false;
    }
    return true;
}

/* Whether the members are rows under their numbers. */
static bool has_numbered_rows(const Json *record)
{
    for (size_t i = 0; json_child(record, i); i++)
        if (json_child(record, i)->type != JSON_OBJECT || !is_index(json_child(record, i)->key))
            return false;
    return json_child(record, 0) != NULL;
}

/* Reads a table of `count` rows. If `names` is NULL, the members of `table` are its columns, and
 * otherwise its items are its rows. */
static bool read_table(JsonRows *rows, const Json *table, const Json *names, size_t count)
{
    size_t width = MIN(names ? json_length(names) : table->items->len, MAX_TABLE_COLUMNS);
    g_autofree const char **headings = g_new(const char *, width + 1);
    g_autofree const Json **cells = g_new(const Json *, width + 1);
    for (size_t k = 0; k < width; k++) {
        headings[k] = names ? json_text(json_item(names, k)) : json_child(table, k)->key;
        headings[k] = headings[k] ? headings[k] : "";
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++)
            cells[k] =
                names ? json_item(json_item(table, i), k) : json_child(json_child(table, k), i);
        if (!rows->records) {
            g_auto(Outline) outline = outline_new();
            for (size_t k = 0; k < width; k++)
                outline_add(outline, headings[k], cells[k], 1);
            if (!start(rows, outline))
                return false;
        }
        for (size_t k = 0; k < width && cells[k]; k++)
            record_adapter_put_member(rows->records, headings[k], cells[k]);
        if (!record_adapter_end(rows->records, rows->line, rows->error))
            return false;
    }
    return true;
}

bool json_rows_add(JsonRows *rows, const Json *record, size_t line, GError **error)
{
    rows->line = line;
    rows->error = error;
    if (rows->flat)
        return read_record(rows, record);
    const Json *names = json_member(record, "columns");
    const Json *data = json_member(record, json_member(record, "data") ? "data" : "results");
    if (is_list_of(names, JSON_SCALAR) && is_list_of(data, JSON_ARRAY))
        return read_table(rows, data, names, json_length(data));
    if (has_columns(record))
        return read_table(rows, record, NULL, json_child(record, 0)->items->len);
    if (!has_numbered_rows(record)) {
        rows->flat = true;
        return read_record(rows, record);
    }
    for (size_t i = 0; json_child(record, i); i++)
        if (!read_record(rows, json_child(record, i)))
            return false;
    return true;
}

bool json_rows_finish(JsonRows *rows, GError **error)
{
    return !rows->records || record_adapter_finish(rows->records, error);
}
