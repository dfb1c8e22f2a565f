#include "import/formats/tables.h"

#include "import/table/delimited.h"
#include "import/table/record_adapter.h"
#include "import/table/table_reader.h"

static bool read_lines(Input *input, const Dialect *dialect, EventSink *sink, GError **error)
{
    g_autoptr(Header) header = header_new();
    g_autoptr(TableReader) reader = table_reader_new(sink, header, dialect, true);
    if (!table_reader_add_columns(reader, error))
        return false;
    for (char *line = NULL; (line = input_line(input, &(size_t){0}, error));)
        if (!table_reader_add(reader, &line, 1, input_line_number(input), error))
            return false;
    return !*error && table_reader_finish(reader, error);
}

/* The dialect that reads this text as one without a header, or NULL. */
static const Dialect *headless_dialect(const ImportOptions *options, const char *text)
{
    if (options->format) {
        const Dialect *named = dialect_find(options->dialects, options->format);
        return named && (!named->needs || dialect_matches_text(named, text)) ? named : NULL;
    }
    for (size_t i = 0; i < options->dialects->len; i++)
        if (dialect_matches_text(options->dialects->pdata[i], text))
            return options->dialects->pdata[i];
    return NULL;
}

static bool next_good_row(DelimitedReader *table, EventSink *sink, DelimitedRow *row,
                          GError **error)
{
    while (delimited_next(table, row, error)) {
        if (!row->problem)
            return true;
        event_sink_count_row(sink, row->line, row->problem);
    }
    return false;
}

static bool has_json_cells(const Dialect *dialect, const Header *header)
{
    for (size_t i = 0; i < header->headings->len; i++)
        if (dialect_holds_json(dialect, header->headings->pdata[i]))
            return true;
    return false;
}

/* JSON in a cell brings columns of its own, so such rows are read as records. */
static bool read_records(DelimitedReader *table, const Dialect *dialect, EventSink *sink,
                         GError **error)
{
    g_autoptr(RecordAdapter) records = record_adapter_new(sink, dialect);
    for (DelimitedRow row; next_good_row(table, sink, &row, error);) {
        for (size_t i = 0; i < row.count; i++)
            if (*row.cells[i])
                record_adapter_put(records, delimited_header(table)->pdata[i], row.cells[i]);
        if (!record_adapter_end(records, row.line, error))
            return false;
    }
    return !*error && record_adapter_finish(records, error);
}

static bool read_rows(DelimitedReader *table, const Header *header, const Dialect *dialect,
                      EventSink *sink, GError **error)
{
    g_autoptr(TableReader) reader = table_reader_new(sink, header, dialect, true);
    if (!table_reader_add_columns(reader, error))
        return false;
    if (dialect && dialect->raw_column && header_find(header, dialect->raw_column) != SIZE_MAX)
        delimited_set_raw_column(table, header_find(header, dialect->raw_column));
    else
        delimited_set_key_column(table, table_reader_key_column(reader));
    if (table_reader_is_native(reader))
        delimited_set_quoting(table, QUOTING_EXACT);
    for (DelimitedRow row; next_good_row(table, sink, &row, error);)
        if (!table_reader_add(reader, row.cells, row.count, row.line, error))
            return false;
    return !*error && table_reader_finish(reader, error);
}

static bool apply_encoding(Input *input, const Dialect *dialect, GError **error)
{
    return !dialect || !dialect->encoding ||
           input_declare_encoding(input, dialect->encoding, error);
}

bool read_table(Input *input, EventSink *sink, GError **error)
{
    const ImportOptions *options = sink->options;
    const Dialect *dialect = headless_dialect(options, input_peek(input, NULL));
    if (dialect && dialect_reads_lines(dialect))
        return apply_encoding(input, dialect, error) && read_lines(input, dialect, sink, error);
    if (options->format &&
        !apply_encoding(input, dialect_find(options->dialects, options->format), error))
        return false;
    sink->format = "table";
    g_autoptr(DelimitedReader) table =
        dialect ? delimited_open_headless(input, dialect->header)
                : delimited_open(input, options->column_map, options->dialects, error);
    if (!table)
        return false;
    sink->semicolons = delimited_separator(table) == ';';
    g_autoptr(Header) header = header_new();
    for (size_t i = 0; i < delimited_header(table)->len; i++)
        header_add(header, delimited_header(table)->pdata[i]);
    bool headless = dialect != NULL;
    dialect = headless ? dialect : table_dialect(sink, header, delimited_first_row(table), error);
    if (*error || !apply_encoding(input, dialect, error))
        return false;
    if (headless || (dialect && dialect->bare_quotes && delimited_separator(table) == '\t'))
        delimited_set_quoting(table, QUOTING_NONE);
    return has_json_cells(dialect, header) ? read_records(table, dialect, sink, error)
                                           : read_rows(table, header, dialect, sink, error);
}
