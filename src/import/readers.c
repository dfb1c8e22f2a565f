#include "import/readers.h"

#include "base/names.h"
#include "base/text.h"
#include "import/delimited.h"
#include "import/rows.h"
#include "import/traces.h"

enum { MOST_JSON_COLUMNS = 1000 };

static const TraceFormat *const trace_formats[] = {&mind2web_format, &motif_format};

static bool read_table(Input *input, Collector *collector, GError **error)
{
    collector->format = "table";
    g_autoptr(Delimited) table = delimited_open(input, collector->options->map, error);
    if (!table)
        return false;
    collector->semicolons = delimited_separator(table) == ';';
    g_autoptr(Rows) rows = rows_new(collector);
    for (size_t i = 0; i < delimited_header(table)->len; i++)
        rows_add_column(rows, delimited_header(table)->pdata[i]);
    size_t key = rows_column_of(rows, FIELD_KEY);
    delimited_set_key_column(table, key != SIZE_MAX ? key : rows_column_of(rows, FIELD_VALUE));
    for (DelimitedRow row; delimited_next(table, &row, error);) {
        if (row.problem)
            collector_judge_row(collector, row.line, row.problem);
        else if (!rows_add(rows, row.cells, row.count, row.line, error) ||
                 !job_check(collector->job, error))
            return false;
    }
    return !*error && rows_finish(rows, error);
}

typedef struct {
    Collector *collector;
    const TraceFormat *format; /* of traces; NULL where each record is one event */
    bool recognised;           /* that is known */
    Rows *rows;
    Names *columns;   /* the members seen so far, numbered as `rows` has them */
    GPtrArray *cells; /* of char *: the current record's, by column */
} JsonLog;

/* Nested objects become columns with dotted names, such as "target.label". */
static void flatten(JsonLog *log, const Json *object, const char *prefix)
{
    for (size_t i = 0; i < object->items->len; i++) {
        const Json *member = object->items->pdata[i];
        g_autofree char *dotted = prefix ? g_strconcat(prefix, ".", member->key, NULL) : NULL;
        const char *name = dotted ? dotted : member->key;
        if (member->type == JSON_OBJECT) {
            flatten(log, member, name);
            continue;
        }
        if (member->type == JSON_NULL)
            continue;
        if (names_find(log->columns, name) == NO_NAME) {
            if (log->columns->count == MOST_JSON_COLUMNS)
                continue;
            rows_add_column(log->rows, name);
            g_ptr_array_add(log->cells, NULL);
        }
        log->cells->pdata[names_add(log->columns, name)] = member->text;
    }
}

static bool read_record(const Json *record, size_t line, void *data, GError **error)
{
    JsonLog *log = data;
    if (!job_check(log->collector->job, error))
        return false;
    if (record->type != JSON_OBJECT) {
        collector_judge_row(
            log->collector, line,
            g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, "this record is not a JSON object"));
        return true;
    }
    const char *chosen = log->collector->options->format;
    for (size_t i = 0; !log->recognised && i < G_N_ELEMENTS(trace_formats); i++) {
        if (chosen ? g_str_equal(chosen, trace_formats[i]->name)
                   : trace_formats[i]->recognises(record)) {
            log->format = trace_formats[i];
            log->collector->format = log->format->name;
        }
    }
    log->recognised = true;
    if (log->format)
        return trace_collect(log->format, record, line, log->collector, error);
    for (size_t i = 0; i < log->cells->len; i++)
        log->cells->pdata[i] = NULL;
    flatten(log, record, NULL);
    char empty[] = "";
    for (size_t i = 0; i < log->cells->len; i++)
        log->cells->pdata[i] = log->cells->pdata[i] ? log->cells->pdata[i] : empty;
    return rows_add(log->rows, (char **)log->cells->pdata, log->cells->len, line, error);
}

static bool read_json(Input *input, Collector *collector, GError **error)
{
    collector->format = "jsonl";
    g_autoptr(Rows) rows = rows_new(collector);
    g_autoptr(Names) columns = names_new();
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    JsonLog log = {.collector = collector, .rows = rows, .columns = columns, .cells = cells};
    return json_read(input, read_record, &log, error) &&
           (log.format || !log.recognised || rows_finish(rows, error));
}

bool read_log(Input *input, Collector *collector, GError **error)
{
    const char *text = input_peek(input, error);
    if (!text)
        return false;
    const char *format = collector->options->format;
    text += strspn(text, " \t\r\n");
    while (*text && strchr("#/`", *text)) { /* remarks say nothing of the format */
        text += strcspn(text, "\r\n");
        text += strspn(text, " \t\r\n");
    }
    bool json =
        *text == '{' || (*text == '[' && strchr("{]", text[1 + strspn(text + 1, " \t\r\n")]));
    if (format && !g_str_equal(format, "emaki"))
        json = !text_among(format, "table csv tsv");
    return json ? read_json(input, collector, error) : read_table(input, collector, error);
}
