#include "import/table/record_adapter.h"

#include "data/secret_fields.h"
#include "import/limits.h"
#include "import/table/table_reader.h"
#include "util/text.h"

enum { MAX_NAME_BYTES = 400 }; /* members below a longer dotted name are not read */

enum { MAX_LIST_ITEMS = 1000 }; /* bounds the empty places in a record's cells */

#define NO_ITEM SIZE_MAX

typedef struct {
    GString *cell;   /* in the current record */
    size_t items;    /* of a list, that the cell has places for */
    bool holds_json; /* by the dialect */
    size_t next;     /* the column that was put after this one last time */
} RecordColumn;

struct RecordAdapter {
    EventSink *sink;
    const Dialect *dialect;
    Header *header;
    TableReader *table;
    GHashTable *by_name; /* a heading, which the header owns -> column + 1 */
    GArray *columns;     /* of RecordColumn */
    size_t last;         /* the column that was put last */
    GPtrArray *cells;    /* of char *: the row that is passed on */
    GString *name;       /* of the member that is being put */
    GError *problem;     /* of the current record */
};

RecordAdapter *record_adapter_new(EventSink *sink, const Dialect *dialect)
{
    RecordAdapter *adapter = g_new(RecordAdapter, 1);
    Header *header = header_new();
    *adapter = (RecordAdapter){sink,
                               dialect,
                               header,
                               table_reader_new(sink, header, dialect, false),
                               .by_name = g_hash_table_new(g_str_hash, g_str_equal),
                               .columns = g_array_new(false, false, sizeof(RecordColumn)),
                               .cells = g_ptr_array_new(),
                               .name = g_string_new(NULL)};
    return adapter;
}

static RecordColumn *column_at(const RecordAdapter *adapter, size_t column)
{
    return &g_array_index(adapter->columns, RecordColumn, column);
}

void record_adapter_free(RecordAdapter *adapter)
{
    table_reader_free(adapter->table);
    header_free(adapter->header);
    g_hash_table_unref(adapter->by_name);
    for (size_t i = 0; i < adapter->columns->len; i++)
        g_string_free(column_at(adapter, i)->cell, true);
    g_array_unref(adapter->columns);
    g_ptr_array_unref(adapter->cells);
    g_string_free(adapter->name, true);
    g_clear_error(&adapter->problem);
    g_free(adapter);
}

size_t record_adapter_add_column(RecordAdapter *adapter, const char *heading, bool kept)
{
    if (adapter->columns->len == MAX_TABLE_COLUMNS) {
        event_sink_note(adapter->sink, "only the first %d names of values were read",
                        MAX_TABLE_COLUMNS);
        return SIZE_MAX;
    }
    size_t column = header_add(adapter->header, heading);
    RecordColumn added = {g_string_new(NULL),
                          .holds_json = dialect_holds_json(adapter->dialect, heading)};
    g_array_append_val(adapter->columns, added);
    g_ptr_array_add(adapter->cells, NULL);
    if (kept)
        table_reader_keep_column(adapter->table, column);
    return column;
}

void record_adapter_set(RecordAdapter *adapter, size_t column, const char *text)
{
    if (column == SIZE_MAX)
        return;
    GString *cell = column_at(adapter, column)->cell;
    size_t length = strlen(text);
    if (length >= cell->allocated_len)
        g_string_set_size(cell, length);
    memcpy(cell->str, text, length + 1);
    cell->len = length;
}

/* Records mostly have their names in one order, which spares the hashing. */
static size_t find_column(RecordAdapter *adapter, const char *name)
{
    const GPtrArray *headings = adapter->header->headings;
    size_t column = headings->len > 0 ? column_at(adapter, adapter->last)->next : SIZE_MAX;
    if (column == SIZE_MAX || strcmp(headings->pdata[column], name) != 0)
        column = GPOINTER_TO_SIZE(g_hash_table_lookup(adapter->by_name, name)) - 1;
    if (column == SIZE_MAX) {
        column = record_adapter_add_column(adapter, name, false);
        if (column == SIZE_MAX)
            return column;
        g_hash_table_insert(adapter->by_name, headings->pdata[column],
                            GSIZE_TO_POINTER(column + 1));
    }
    column_at(adapter, adapter->last)->next = column;
    adapter->last = column;
    return column;
}

static void put_value(RecordAdapter *adapter, const Json *value, size_t item);

/* BigQuery's console wraps a nested column's value in an object with the column's name. */
static void put_json_text(RecordAdapter *adapter, size_t column, const char *text)
{
    const char *heading = adapter->header->headings->pdata[column];
    g_autoptr(Json) json = json_parse(text);
    if (!json && !adapter->problem)
        fail(&adapter->problem, "\"%s\" in column \"%s\" is not JSON", text_excerpt(text).text,
             heading);
    const Json *wrapped = json_child(json, 1) ? NULL : json_member(json, heading);
    g_string_assign(adapter->name, heading);
    if (json)
        put_value(adapter, wrapped && !wrapped->text ? wrapped : json, NO_ITEM);
}

void record_adapter_put(RecordAdapter *adapter, const char *name, const char *text)
{
    size_t column = find_column(adapter, name);
    if (column != SIZE_MAX && column_at(adapter, column)->holds_json &&
        (*text == '{' || *text == '['))
        put_json_text(adapter, column, text);
    else
        record_adapter_set(adapter, column, text);
}

static void put_member(RecordAdapter *adapter, const char *key, const Json *value, size_t item)
{
    GString *name = adapter->name;
    size_t length = name->len;
    if (length > MAX_NAME_BYTES)
        return;
    g_string_append_c(name, '.');
    g_string_append(name, key);
    put_value(adapter, value, item);
    g_string_truncate(name, length);
}

static void append_json(GString *text, const Json *value)
{
    bool is_object = value->type == JSON_OBJECT;
    if (value->type == JSON_NULL) {
        g_string_append(text, "null");
    } else if (value->text && value->scalar_type == JSON_STRING) {
        json_append_string(text, value->text);
    } else if (value->text) {
        g_string_append(text, value->text);
    } else {
        g_string_append_c(text, is_object ? '{' : '[');
        for (size_t i = 0; json_child(value, i); i++) {
            g_string_append(text, i > 0 ? "," : "");
            if (is_object) {
                json_append_string(text, json_child(value, i)->key);
                g_string_append_c(text, ':');
            }
            append_json(text, json_child(value, i));
        }
        g_string_append_c(text, is_object ? '}' : ']');
    }
}

/* BigQuery has a member for each type of value, of which one is set. */
static const Json *typed_value(const Json *value)
{
    bool is_typed = false;
    for (size_t i = 0; value->type == JSON_OBJECT && json_child(value, i); i++) {
        const Json *member = json_child(value, i);
        is_typed |= g_str_has_suffix(member->key, "_value");
        if (member->text && g_str_has_suffix(member->key, "_value"))
            return member;
    }
    return is_typed ? NULL : value;
}

/* Whether the item is a form's field such as {"name": "password", "value": "..."}. */
static bool is_secret_entry(const Json *entry)
{
    for (size_t i = 0; json_member(entry, "value") && json_child(entry, i); i++) {
        const Json *member = json_child(entry, i);
        if (!g_str_equal(member->key, "value") && is_secret_field(member->text))
            return true;
    }
    return false;
}

static void put_list(RecordAdapter *adapter, const Json *list, size_t item)
{
    if (adapter->dialect && adapter->dialect->lists->len > 0) {
        size_t column = find_column(adapter, adapter->name->str);
        record_adapter_set(adapter, column, "");
        if (column != SIZE_MAX)
            append_json(column_at(adapter, column)->cell, list);
        return;
    }
    for (size_t i = 0; i < json_length(list); i++) {
        const Json *entry = json_item(list, i);
        const char *key = json_text(json_member(entry, "key"));
        const Json *value = key ? json_member(entry, "value") : NULL;
        if (value && typed_value(value))
            put_member(adapter, key, typed_value(value), item);
        else if (!value && is_secret_entry(entry))
            event_sink_note(adapter->sink, SECRETS_NOTE);
        else if (!value)
            put_value(adapter, entry, item == NO_ITEM ? i : item);
    }
}

/* Each item of a list has its place between commas, which stays empty if it lacks the value.
 * Several values of one item have semicolons between them. */
static void append_item(RecordColumn *column, size_t item, const char *text)
{
    if (column->items > item)
        g_string_append(column->cell, "; ");
    for (; column->items <= item; column->items++)
        g_string_append(column->cell, column->items > 0 ? ", " : "");
    if (strpbrk(text, ",;\""))
        json_append_string(column->cell, text);
    else
        g_string_append(column->cell, text);
}

/* Puts the value under `adapter->name`. `item` is its index in the outermost list, or NO_ITEM. */
static void put_value(RecordAdapter *adapter, const Json *value, size_t item)
{
    if (value->type == JSON_ARRAY) {
        put_list(adapter, value, item);
    } else if (value->type == JSON_OBJECT) {
        for (size_t i = 0; json_child(value, i); i++)
            put_member(adapter, json_child(value, i)->key, json_child(value, i), item);
    } else if (value->text) {
        size_t column = find_column(adapter, adapter->name->str);
        if (item == NO_ITEM)
            record_adapter_set(adapter, column, value->text);
        else if (column != SIZE_MAX && item < MAX_LIST_ITEMS)
            append_item(column_at(adapter, column), item, value->text);
        else if (column != SIZE_MAX)
            event_sink_note(adapter->sink, "only the first %d items of a list were read",
                            MAX_LIST_ITEMS);
    }
}

void record_adapter_put_member(RecordAdapter *adapter, const char *name, const Json *value)
{
    if (value->text) {
        record_adapter_put(adapter, name, value->text);
    } else if (value->items) {
        g_string_assign(adapter->name, name);
        put_value(adapter, value, NO_ITEM);
    } else if (word_in_list(name, "user_id userId")) { /* a file in which nobody is logged in */
        record_adapter_put(adapter, name, "");
    }
}

bool record_adapter_end(RecordAdapter *adapter, size_t line, GError **error)
{
    char **cells = (char **)adapter->cells->pdata;
    size_t count = adapter->cells->len;
    for (size_t i = 0; i < count; i++)
        cells[i] = column_at(adapter, i)->cell->str;
    bool ok = adapter->problem || table_reader_add(adapter->table, cells, count, line, error);
    if (adapter->problem)
        event_sink_count_row(adapter->sink, line, g_steal_pointer(&adapter->problem));
    for (size_t i = 0; i < count; i++) {
        *cells[i] = '\0';
        column_at(adapter, i)->cell->len = column_at(adapter, i)->items = 0;
    }
    return ok;
}

bool record_adapter_finish(RecordAdapter *adapter, GError **error)
{
    return table_reader_finish(adapter->table, error);
}
