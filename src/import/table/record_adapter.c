#include "import/table/record_adapter.h"

#include "import/formats/native.h"
#include "import/limits.h"
#include "import/table/row_reader.h"
#include "util/string_table.h"

struct RecordAdapter {
    EventSink *collector;
    RowReader *rows; /* one of these two, from the end of the first record */
    NativeReader *own;
    StringTable *columns;
    size_t added;     /* of those, to the rows */
    GPtrArray *cells; /* of char *: the current record's, or NULL */
    GStringChunk *strings;
};

RecordAdapter *record_adapter_new(EventSink *sink)
{
    RecordAdapter *records = g_new(RecordAdapter, 1);
    *records = (RecordAdapter){sink, .columns = string_table_new(), .cells = g_ptr_array_new(),
                               .strings = g_string_chunk_new(4096)};
    return records;
}

void record_adapter_free(RecordAdapter *records)
{
    g_clear_pointer(&records->rows, row_reader_free);
    g_clear_pointer(&records->own, native_reader_free);
    string_table_free(records->columns);
    g_ptr_array_unref(records->cells);
    g_string_chunk_free(records->strings);
    g_free(records);
}

void record_adapter_put(RecordAdapter *records, const char *name, const char *text)
{
    if (records->columns->count == MAX_TABLE_COLUMNS &&
        string_table_find(records->columns, name) == NO_STRING) {
        event_sink_note(records->collector, "only the first %d names of values were read",
                        MAX_TABLE_COLUMNS);
        return;
    }
    uint32_t column = string_table_add(records->columns, name);
    g_ptr_array_set_size(records->cells, (int)records->columns->count);
    records->cells->pdata[column] = g_string_chunk_insert(records->strings, text);
}

bool record_adapter_end(RecordAdapter *records, size_t line, GError **error)
{
    if (!records->rows && !records->own &&
        string_table_find(records->columns, NATIVE_MARKER) != NO_STRING)
        records->own = native_reader_new(records->collector, false);
    if (!records->rows && !records->own)
        records->rows = row_reader_new(records->collector, NULL);
    for (; records->added < records->columns->count; records->added++) {
        if (records->own)
            native_reader_add_column(records->own, records->columns->items[records->added]);
        else
            row_reader_add_column(records->rows, records->columns->items[records->added],
                                  ROLE_FROM_HEADING);
    }
    char empty[] = "";
    char **cells = (char **)records->cells->pdata;
    size_t count = records->cells->len;
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] ? cells[i] : empty;
    bool going = records->own ? native_reader_add_row(records->own, cells, count, line, error)
                              : row_reader_add(records->rows, cells, count, line, error);
    for (size_t i = 0; i < count; i++)
        cells[i] = NULL;
    g_string_chunk_clear(records->strings);
    return going && job_check(records->collector->job, error);
}

bool record_adapter_finish(RecordAdapter *records, GError **error)
{
    return !records->rows || row_reader_finish(records->rows, error);
}
