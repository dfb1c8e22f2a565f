#include "import/formats/tables.h"

#include "import/formats/native.h"
#include "import/table/delimited.h"
#include "import/table/dialect_mapper.h"

/* Where a table's rows go: to `own`, or else to `rows`, by way of any translation. */
typedef struct {
    EventSink *collector;
    NativeReader *own;
    DialectMapper *translation;
    RowReader *rows;
} TableReader;

static void intake_clear(TableReader *intake)
{
    g_clear_pointer(&intake->own, native_reader_free);
    g_clear_pointer(&intake->translation, dialect_mapper_free);
    g_clear_pointer(&intake->rows, row_reader_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TableReader, intake_clear)

static bool is_blank(char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i][strspn(cells[i], " \t")])
            return false;
    return true;
}

static bool take_row(TableReader *intake, char **cells, size_t count, size_t line, GError **error)
{
    if (!job_check(intake->collector->job, error))
        return false;
    if (intake->own)
        return native_reader_add_row(intake->own, cells, count, line, error);
    if (!intake->translation)
        return row_reader_add(intake->rows, cells, count, line, error);
    if (is_blank(cells, count))
        return true;
    GPtrArray *ours = dialect_mapper_map_row(intake->translation, cells, count);
    if (!ours)
        event_sink_skip(intake->collector, "rows of other kinds");
    return !ours || row_reader_add(intake->rows, (char **)ours->pdata, ours->len, line, error);
}

static void start_dialect(TableReader *intake, const Dialect *dialect, const GPtrArray *header)
{
    intake->collector->format = dialect->name;
    intake->rows = row_reader_new(intake->collector, dialect);
    intake->translation = dialect_mapper_new(dialect, header, intake->collector, intake->rows);
}

static bool read_lines(Input *input, const Dialect *dialect, EventSink *sink, GError **error)
{
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    g_auto(TableReader) intake = {.collector = sink};
    start_dialect(&intake, dialect, header);
    for (char *line = NULL; (line = input_line(input, &(size_t){0}, error));)
        if (!take_row(&intake, &line, 1, input_line_number(input), error))
            return false;
    return !*error && row_reader_finish(intake.rows, error);
}

static StringTable *telling_headings(const GPtrArray *dialects)
{
    StringTable *telling = string_table_new();
    for (size_t i = 0; i < dialects->len; i++) {
        for (char **need = ((const Dialect *)dialects->pdata[i])->required_headings; *need;
             need++) {
            g_autofree char *bare = heading_normalise(*need);
            string_table_add(telling, bare);
        }
    }
    return telling;
}

/* Of those that have a header if this is one, and otherwise of those that have none. */
static const Dialect *recognise(const ImportOptions *options, const GPtrArray *header,
                                const char *text)
{
    for (size_t i = 0; !options->format && i < options->dialects->len; i++) {
        const Dialect *dialect = options->dialects->pdata[i];
        if (header ? *dialect->required_headings && dialect_matches_header(dialect, header)
                   : !*dialect->required_headings && dialect_matches_text(dialect, text))
            return dialect;
    }
    return NULL;
}

static void start(TableReader *intake, DelimitedReader *table, const Dialect *dialect)
{
    const GPtrArray *header = delimited_header(table);
    if (dialect) {
        start_dialect(intake, dialect, header);
        delimited_set_key_column(table, dialect_mapper_key_column(intake->translation));
        if (dialect->bare_quotes && delimited_separator(table) == '\t')
            delimited_set_quoting(table, QUOTING_NONE);
    } else if (dialect_column(header, NATIVE_MARKER) != SIZE_MAX) {
        intake->own = native_reader_new(intake->collector, true);
        for (size_t i = 0; i < header->len; i++)
            native_reader_add_column(intake->own, header->pdata[i]);
        delimited_set_quoting(table, QUOTING_EXACT);
    } else {
        intake->rows = row_reader_new(intake->collector, NULL);
        for (size_t i = 0; i < header->len; i++)
            row_reader_add_column(intake->rows, header->pdata[i], ROLE_FROM_HEADING);
        delimited_set_key_column(table, row_reader_key_column(intake->rows));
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
    g_autoptr(StringTable) telling = telling_headings(options->dialects);
    g_autoptr(DelimitedReader) table = delimited_open(input, options->column_map, telling, error);
    if (!table)
        return false;
    sink->semicolons = delimited_separator(table) == ';';
    g_auto(TableReader) intake = {.collector = sink};
    start(&intake, table, dialect ? dialect : recognise(options, delimited_header(table), NULL));
    for (DelimitedRow row; delimited_next(table, &row, error);) {
        if (row.problem)
            event_sink_count_row(sink, row.line, row.problem);
        else if (!take_row(&intake, row.cells, row.count, row.line, error))
            return false;
    }
    return !*error && (intake.own || row_reader_finish(intake.rows, error));
}
