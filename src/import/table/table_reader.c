#include "import/table/table_reader.h"

#include "import/formats/native.h"
#include "import/table/dialect_mapper.h"
#include "import/table/trial_rows.h"

struct TableReader {
    EventSink *sink;
    const Header *header;
    const Dialect *dialect;
    bool delimited;
    bool started;
    size_t columns;   /* how many of the header's have been taken in */
    GHashTable *kept; /* the set of columns that hold no field, or NULL */
    /* The rows go to one of the first three; to `rows` through `mapper` if there is a dialect. */
    NativeReader *native;
    TrialReader *trials;
    RowReader *rows;
    DialectMapper *mapper;
};

/* A user who says which column holds the events wants a row to be one. */
static bool knows(const Dialect *dialect, const ImportOptions *options, const Header *header,
                  const GPtrArray *first_row)
{
    if (dialect->lists->len > 0 &&
        (options->column_map[FIELD_EVENT] || options->column_map[FIELD_ACTION]))
        return false;
    return header_test_passes(dialect->needs, header, first_row) &&
           !header_test_passes(dialect->unless, header, first_row);
}

const Dialect *table_dialect(const EventSink *sink, const Header *header,
                             const GPtrArray *first_row, GError **error)
{
    const ImportOptions *options = sink->options;
    if (!options->format && header_find(header, NATIVE_MARKER) != SIZE_MAX)
        return NULL; /* an export has its sessions' attributes, whose names a dialect may know */
    const Dialect *dialect =
        options->format ? dialect_find(options->dialects, options->format) : NULL;
    for (size_t i = 0; !options->format && !dialect && i < options->dialects->len; i++)
        if (knows(options->dialects->pdata[i], options, header, first_row))
            dialect = options->dialects->pdata[i];
    for (size_t i = 0; dialect && i < dialect->refusals->len; i++) {
        const Refusal *refusal = &g_array_index(dialect->refusals, Refusal, i);
        if (header_test_passes(refusal->needs, header, first_row)) {
            fail_as(error, ERROR_NO_DATA, "%s: %s", sink->source->name, refusal->reason);
            return NULL;
        }
    }
    return dialect;
}

TableReader *table_reader_new(EventSink *sink, const Header *header, const Dialect *dialect,
                              bool delimited)
{
    TableReader *reader = g_new(TableReader, 1);
    *reader = (TableReader){sink, header, dialect, .delimited = delimited};
    if (!dialect)
        return reader;
    sink->format = dialect->name;
    sink->idle_us = dialect->idle_us;
    sink->unique_session_ids |= dialect->unique_session_ids;
    if (sink->origin == ORIGIN_UNKNOWN)
        sink->origin = dialect->origin;
    return reader;
}

void table_reader_free(TableReader *reader)
{
    g_clear_pointer(&reader->kept, g_hash_table_unref);
    g_clear_pointer(&reader->native, native_reader_free);
    g_clear_pointer(&reader->trials, trial_reader_free);
    g_clear_pointer(&reader->mapper, dialect_mapper_free);
    g_clear_pointer(&reader->rows, row_reader_free);
    g_free(reader);
}

static void start(TableReader *reader)
{
    const Dialect *dialect = reader->dialect;
    if (!dialect && header_find(reader->header, NATIVE_MARKER) != SIZE_MAX)
        reader->native = native_reader_new(reader->sink, reader->delimited);
    else if (dialect && dialect->lists->len > 0)
        reader->trials = trial_reader_new(dialect, reader->header, reader->sink);
    else
        reader->rows = row_reader_new(reader->sink, dialect);
    if (dialect && reader->rows)
        reader->mapper = dialect_mapper_new(dialect, reader->header, reader->sink, reader->rows);
    reader->started = true;
}

void table_reader_keep_column(TableReader *reader, size_t column)
{
    if (!reader->kept)
        reader->kept = g_hash_table_new(NULL, NULL);
    if (!heading_is_chosen(reader->header->headings->pdata[column], reader->sink->options))
        g_hash_table_add(reader->kept, GSIZE_TO_POINTER(column));
}

bool table_reader_add_columns(TableReader *reader, GError **error)
{
    const GPtrArray *headings = reader->header->headings;
    if (reader->started && reader->columns == headings->len)
        return true;
    if (!reader->started)
        start(reader);
    for (size_t i = reader->columns; !reader->dialect && i < headings->len; i++) {
        bool kept = reader->kept && g_hash_table_contains(reader->kept, GSIZE_TO_POINTER(i));
        if (reader->native)
            native_reader_add_column(reader->native, headings->pdata[i]);
        else
            row_reader_add_column(reader->rows, headings->pdata[i],
                                  kept ? ROLE_KEPT : ROLE_FROM_HEADING);
    }
    reader->columns = headings->len;
    if (reader->trials)
        trial_reader_add_columns(reader->trials);
    return !reader->mapper || dialect_mapper_add_columns(reader->mapper, error);
}

size_t table_reader_key_column(const TableReader *reader)
{
    if (reader->mapper)
        return dialect_mapper_key_column(reader->mapper);
    return reader->rows ? row_reader_key_column(reader->rows) : SIZE_MAX;
}

bool table_reader_is_native(const TableReader *reader)
{
    return reader->native != NULL;
}

static bool is_blank(char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i][strspn(cells[i], " \t")])
            return false;
    return true;
}

bool table_reader_add(TableReader *reader, char **cells, size_t count, size_t line, GError **error)
{
    if (!job_check(reader->sink->job, error) || !table_reader_add_columns(reader, error))
        return false;
    if (reader->native)
        return native_reader_add_row(reader->native, cells, count, line, error);
    if (!reader->dialect)
        return row_reader_add(reader->rows, cells, count, line, error);
    if (is_blank(cells, count))
        return true;
    return reader->trials ? trial_reader_add(reader->trials, cells, count, line, error)
                          : dialect_mapper_add_row(reader->mapper, cells, count, line, error);
}

bool table_reader_finish(TableReader *reader, GError **error)
{
    if (reader->trials)
        trial_reader_finish(reader->trials);
    if (reader->mapper)
        return dialect_mapper_finish(reader->mapper, error);
    return !reader->rows || row_reader_finish(reader->rows, error);
}
