#include "import/tables.h"

#include "import/delimited.h"
#include "import/own_rows.h"
#include "import/translation.h"

/* Where a table's rows go: to `own`, or else to `rows`, by way of any translation. */
typedef struct {
    Collector *collector;
    OwnRows *own;
    Translation *translation;
    Rows *rows;
} Intake;

static void intake_clear(Intake *intake)
{
    g_clear_pointer(&intake->own, own_rows_free);
    g_clear_pointer(&intake->translation, translation_free);
    g_clear_pointer(&intake->rows, rows_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intake, intake_clear)

static bool is_blank(char **cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i][strspn(cells[i], " \t")])
            return false;
    return true;
}

static bool take_row(Intake *intake, char **cells, size_t count, size_t line, GError **error)
{
    if (!job_check(intake->collector->job, error))
        return false;
    if (intake->own)
        return own_rows_add(intake->own, cells, count, line, error);
    if (!intake->translation)
        return rows_add(intake->rows, cells, count, line, error);
    if (is_blank(cells, count))
        return true;
    GPtrArray *ours = translate_row(intake->translation, cells, count);
    if (!ours)
        collector_skip(intake->collector, "rows of other kinds");
    return !ours || rows_add(intake->rows, (char **)ours->pdata, ours->len, line, error);
}

static void start_dialect(Intake *intake, const Dialect *dialect, const GPtrArray *header)
{
    intake->collector->format = dialect->name;
    intake->rows = rows_new(intake->collector, dialect);
    intake->translation = translation_new(dialect, header, intake->collector, intake->rows);
}

static bool read_lines(Input *input, const Dialect *dialect, Collector *collector, GError **error)
{
    g_autoptr(GPtrArray) header = g_ptr_array_new();
    g_auto(Intake) intake = {.collector = collector};
    start_dialect(&intake, dialect, header);
    for (char *line = NULL; (line = input_line(input, &(size_t){0}, error));)
        if (!take_row(&intake, &line, 1, input_line_number(input), error))
            return false;
    return !*error && rows_finish(intake.rows, error);
}

static Names *telling_headings(const GPtrArray *dialects)
{
    Names *telling = names_new();
    for (size_t i = 0; i < dialects->len; i++) {
        for (char **need = ((const Dialect *)dialects->pdata[i])->needs; *need; need++) {
            g_autofree char *bare = heading_bare(*need);
            names_add(telling, bare);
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
        if (header ? *dialect->needs && dialect_fits_header(dialect, header)
                   : !*dialect->needs && dialect_fits_text(dialect, text))
            return dialect;
    }
    return NULL;
}

static void start(Intake *intake, Delimited *table, const Dialect *dialect)
{
    const GPtrArray *header = delimited_header(table);
    if (dialect) {
        start_dialect(intake, dialect, header);
        delimited_set_key_column(table, translation_key_column(intake->translation));
        if (dialect->bare_quotes && delimited_separator(table) == '\t')
            delimited_set_quoting(table, QUOTING_NONE);
    } else if (dialect_column(header, OWN_MARK) != SIZE_MAX) {
        intake->own = own_rows_new(intake->collector, true);
        for (size_t i = 0; i < header->len; i++)
            own_rows_add_column(intake->own, header->pdata[i]);
        delimited_set_quoting(table, QUOTING_EXACT);
    } else {
        intake->rows = rows_new(intake->collector, NULL);
        for (size_t i = 0; i < header->len; i++)
            rows_add_column(intake->rows, header->pdata[i], BY_NAME);
        delimited_set_key_column(table, rows_key_column(intake->rows));
    }
}

bool read_table(Input *input, Collector *collector, GError **error)
{
    const ImportOptions *options = collector->options;
    const Dialect *dialect = options->format ? dialect_named(options->dialects, options->format)
                                             : recognise(options, NULL, input_peek(input, NULL));
    if (dialect && !*dialect->needs)
        return read_lines(input, dialect, collector, error);
    collector->format = "table";
    g_autoptr(Names) telling = telling_headings(options->dialects);
    g_autoptr(Delimited) table = delimited_open(input, options->map, telling, error);
    if (!table)
        return false;
    collector->semicolons = delimited_separator(table) == ';';
    g_auto(Intake) intake = {.collector = collector};
    start(&intake, table, dialect ? dialect : recognise(options, delimited_header(table), NULL));
    for (DelimitedRow row; delimited_next(table, &row, error);) {
        if (row.problem)
            collector_judge_row(collector, row.line, row.problem);
        else if (!take_row(&intake, row.cells, row.count, row.line, error))
            return false;
    }
    return !*error && (intake.own || rows_finish(intake.rows, error));
}
