#include "import/formats/tables.h"

#include "import/formats/native.h"
#include "import/table/delimited.h"
#include "import/table/dialect_mapper.h"

/* Where a table's rows go: to `native`, or else to `rows`, through `mapper` if there is a
 * dialect. */
typedef struct {
    EventSink *sink;
    NativeReader *native;
    DialectMapper *mapper;
    RowReader *rows;
} TableReader;

static void table_reader_clear(TableReader *reader)
{
    g_clear_pointer(&reader->native, native_reader_free);
    g_clear_pointer(&reader->mapper, dialect_mapper_free);
    g_clear_pointer(&reader->rows, row_reader_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableReader, table_reader_clear)

static bool is_blank(char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i][strspn(cells[i], " \t")])
            return false;
    return true;
}

static bool take_row(TableReader *reader, char **cells, size_t count, size_t line, GError **error)
{
    if (!job_check(reader->sink->job, error))
        return false;
    if (reader->native)
        return native_reader_add_row(reader->native, cells, count, line, error);
    if (!reader->mapper)
        return row_reader_add(reader->rows, cells, count, line, error);
    if (is_blank(cells, count))
        return true;
    GPtrArray *mapped = dialect_mapper_map_row(reader->mapper, cells, count);
    if (!mapped)
        event_sink_skip(reader->sink, "rows of other kinds");
    return !mapped ||
           row_reader_add(reader->rows, (char **)mapped->pdata, mapped->len, line, error);
}

static void start_dialect(TableReader *reader, const Dialect *dialect, const GPtrArray *header)
{
    reader->sink->format = dialect->name;
    reader->rows = row_reader_new(reader->sink, dialect);
    reader->mapper = dialect_mapper_new(dialect, header, reader->sink, reader->rows);
}

static bool read_lines(Input *input, const Dialect *dialect, EventSink *sink, GError **error)
{
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    g_auto(TableReader) reader = {.sink = sink};
    start_dialect(&reader, dialect, header);
    for (char *line = NULL; (line = input_line(input, &(size_t){0}, error));)
        if (!take_row(&reader, &line, 1, input_line_number(input), error))
            return false;
    return !*error && row_reader_finish(reader.rows, error);
}

static StringTable *dialect_headings(const GPtrArray *dialects)
{
    StringTable *headings = string_table_new();
    for (size_t i = 0; i < dialects->len; i++) {
        for (char **required = ((const Dialect *)dialects->pdata[i])->required_headings; *required;
             required++) {
            g_autofree char *bare = heading_normalise(*required);
            string_table_add(headings, bare);
        }
    }
    return headings;
}

/* The dialect that matches `header`, or if that is NULL, the headerless dialect that matches
 * `text`. NULL if none does. */
static const Dialect *recognise(const ImportOptions *options, const GPtrArray *header,
                                const char *text)
{
    for (size_t i = 0; !options->format && i < options->dialects->len; i++) {
        const Dialect *dialect = options->dialects->pdata[i];
        bool needs_header = *dialect->required_headings != NULL;
        if (needs_header != (header != NULL))
            continue;
        if (header ? dialect_matches_header(dialect, header) : dialect_matches_text(dialect, text))
            return dialect;
    }
    return NULL;
}

static void choose_readers(TableReader *reader, DelimitedReader *table, const Dialect *dialect)
{
    const GPtrArray *header = delimited_header(table);
    if (dialect) {
        start_dialect(reader, dialect, header);
        delimited_set_key_column(table, dialect_mapper_key_column(reader->mapper));
        if (dialect->bare_quotes && delimited_separator(table) == '\t')
            delimited_set_quoting(table, QUOTING_NONE);
    } else if (dialect_column(header, NATIVE_MARKER) != SIZE_MAX) {
        reader->native = native_reader_new(reader->sink, true);
        for (size_t i = 0; i < header->len; i++)
            native_reader_add_column(reader->native, header->pdata[i]);
        delimited_set_quoting(table, QUOTING_EXACT);
    } else {
        reader->rows = row_reader_new(reader->sink, NULL);
        for (size_t i = 0; i < header->len; i++)
            row_reader_add_column(reader->rows, header->pdata[i], ROLE_FROM_HEADING);
        delimited_set_key_column(table, row_reader_key_column(reader->rows));
    }
}

bool read_table(Input *input, EventSink *sink, GError **error)
{
    const ImportOptions *options = sink->options;
    const Dialect *dialect = options->format ? dialect_find(options->dialects, options->format)
                                             : recognise(options, NULL, input_peek(input, NULL));
    if (dialect && !*dialect->required_headings)
        return read_lines(input, dialect, sink, error);
    sink->format = "table";
    g_autoptr(StringTable) headings = dialect_headings(options->dialects);
    g_autoptr(DelimitedReader) table = delimited_open(input, options->column_map, headings, error);
    if (!table)
        return false;
    sink->semicolons = delimited_separator(table) == ';';
    g_auto(TableReader) reader = {.sink = sink};
    choose_readers(&reader, table,
                   dialect ? dialect : recognise(options, delimited_header(table), NULL));
    for (DelimitedRow row; delimited_next(table, &row, error);) {
        if (row.problem)
            event_sink_count_row(sink, row.line, row.problem);
        else if (!take_row(&reader, row.cells, row.count, row.line, error))
            return false;
    }
    return !*error && (reader.native || row_reader_finish(reader.rows, error));
}
