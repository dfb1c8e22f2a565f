#include "import/table/record_adapter.h"

#include "import/formats/native.h"
#include "import/limits.h"
#include "import/table/row_reader.h"
#include "util/string_table.h"

struct RecordAdapter {
    EventSink *sink;
    RowReader *rows; /* the first record decides between this and `native` */
    NativeReader *native;
    StringTable *columns;
    size_t added;     /* how many of the columns the reader has been given */
    GPtrArray *cells; /* of char *: the current record's, or NULL */
    GStringChunk *strings;
};

RecordAdapter *record_adapter_new(EventSink *sink)
{
    RecordAdapter *adapter = g_new(RecordAdapter, 1);
    *adapter = (RecordAdapter){sink, .columns = string_table_new(), .cells = g_ptr_array_new(),
                               .strings = g_string_chunk_new(4096)};
    return adapter;
}

void record_adapter_free(RecordAdapter *adapter)
{
    g_clear_pointer(&adapter->rows, row_reader_free);
    g_clear_pointer(&adapter->native, native_reader_free);
    string_table_free(adapter->columns);
    g_ptr_array_unref(adapter->cells);
    g_string_chunk_free(adapter->strings);
    g_free(adapter);
}

void record_adapter_put(RecordAdapter *adapter, const char *name, const char *text)
{
    if (adapter->columns->count == MAX_TABLE_COLUMNS &&
        string_table_find(adapter->columns, name) == NO_STRING) {
        event_sink_note(adapter->sink, "only the first %d names of values were read",
                        MAX_TABLE_COLUMNS);
        return;
    }
    uint32_t column = string_table_add(adapter->columns, name);
    g_ptr_array_set_size(adapter->cells, (int)adapter->columns->count);
    adapter->cells->pdata[column] = g_string_chunk_insert(adapter->strings, text);
}

bool record_adapter_end(RecordAdapter *adapter, size_t line, GError **error)
{
    if (!adapter->rows && !adapter->native &&
        string_table_find(adapter->columns, NATIVE_MARKER) != NO_STRING)
        adapter->native = native_reader_new(adapter->sink, false);
    if (!adapter->rows && !adapter->native)
        adapter->rows = row_reader_new(adapter->sink, NULL);
    for (; adapter->added < adapter->columns->count; adapter->added++) {
        if (adapter->native)
            native_reader_add_column(adapter->native, adapter->columns->items[adapter->added]);
        else
            row_reader_add_column(adapter->rows, adapter->columns->items[adapter->added],
                                  ROLE_FROM_HEADING);
    }
    char empty[] = "";
    char **cells = (char **)adapter->cells->pdata;
    size_t count = adapter->cells->len;
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] ? cells[i] : empty;
    bool ok = adapter->native ? native_reader_add_row(adapter->native, cells, count, line, error)
                              : row_reader_add(adapter->rows, cells, count, line, error);
    for (size_t i = 0; i < count; i++)
        cells[i] = NULL;
    g_string_chunk_clear(adapter->strings);
    return ok && job_check(adapter->sink->job, error);
}

bool record_adapter_finish(RecordAdapter *adapter, GError **error)
{
    return !adapter->rows || row_reader_finish(adapter->rows, error);
}
