#include "import/records.h"

#include "base/names.h"
#include "import/limits.h"
#include "import/own_rows.h"
#include "import/rows.h"

struct Records {
    Collector *collector;
    Rows *rows; /* one of these two, from the end of the first record */
    OwnRows *own;
    Names *columns;
    size_t added;     /* of those, to the rows */
    GPtrArray *cells; /* of char *: the current record's, or NULL */
    GStringChunk *strings;
};

Records *records_new(Collector *collector)
{
    Records *records = g_new(Records, 1);
    *records = (Records){collector, .columns = names_new(), .cells = g_ptr_array_new(),
                         .strings = g_string_chunk_new(4096)};
    return records;
}

void records_free(Records *records)
{
    g_clear_pointer(&records->rows, rows_free);
    g_clear_pointer(&records->own, own_rows_free);
    names_free(records->columns);
    g_ptr_array_unref(records->cells);
    g_string_chunk_free(records->strings);
    g_free(records);
}

void records_put(Records *records, const char *name, const char *text)
{
    if (records->columns->count == MOST_COLUMNS && names_find(records->columns, name) == NO_NAME) {
        collector_note(records->collector, "only the first %d names of values were read",
                       MOST_COLUMNS);
        return;
    }
    uint32_t column = names_add(records->columns, name);
    g_ptr_array_set_size(records->cells, (int)records->columns->count);
    records->cells->pdata[column] = g_string_chunk_insert(records->strings, text);
}

bool records_end(Records *records, size_t line, GError **error)
{
    if (!records->rows && !records->own && names_find(records->columns, OWN_MARK) != NO_NAME)
        records->own = own_rows_new(records->collector, false);
    if (!records->rows && !records->own)
        records->rows = rows_new(records->collector, NULL);
    for (; records->added < records->columns->count; records->added++) {
        if (records->own)
            own_rows_add_column(records->own, records->columns->items[records->added]);
        else
            rows_add_column(records->rows, records->columns->items[records->added], BY_NAME);
    }
    char empty[] = "";
    char **cells = (char **)records->cells->pdata;
    size_t count = records->cells->len;
    for (size_t i = 0; i < count; i++)
        cells[i] = cells[i] ? cells[i] : empty;
    bool going = records->own ? own_rows_add(records->own, cells, count, line, error)
                              : rows_add(records->rows, cells, count, line, error);
    for (size_t i = 0; i < count; i++)
        cells[i] = NULL;
    g_string_chunk_clear(records->strings);
    return going && job_check(records->collector->job, error);
}

bool records_finish(Records *records, GError **error)
{
    return !records->rows || rows_finish(records->rows, error);
}
