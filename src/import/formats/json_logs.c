#include "import/formats/json_logs.h"

#include "import/formats/json_rows.h"
#include "import/formats/rrweb.h"
#include "import/formats/traces.h"

/* Matches rrweb's events wrapped in an object, as the servers that store them hand them out. */
#define WRAPPED_RRWEB                                                                              \
    "^\\s*\\{\\s*\"\\w+\"\\s*:\\s*\\[\\s*\\{\\s*\"type\"\\s*:\\s*\\d\\s*,\\s*\"(data|timestamp)\""

static const TraceFormat *const trace_formats[] = {&mind2web_format, &motif_format,
                                                   &recorder_format, &selenium_format};

typedef struct {
    EventSink *sink;
    /* The first record sets one of these three. */
    const TraceFormat *format;
    RrwebReader *rrweb;
    JsonRows *rows;
} JsonLog;

/* Whether the log is in the format `name`: the user said so, or else it was `recognised`. If so,
 * it records the name. */
static bool is_chosen(const JsonLog *log, const char *name, bool recognised)
{
    const char *chosen = log->sink->options->format;
    if (chosen ? !g_str_equal(chosen, name) : !recognised)
        return false;
    log->sink->format = name;
    return true;
}

static void reject(GError *problem, size_t line, void *data)
{
    event_sink_count_row(((JsonLog *)data)->sink, line, problem);
}

static bool read_rrweb(JsonLog *log, const Json *record, size_t line, GError **error)
{
    const Json *events = json_member(record, "events");
    if (json_length(events) == 0)
        return rrweb_reader_add(log->rrweb, record, line, error);
    for (size_t i = 0; i < json_length(events); i++)
        if (!rrweb_reader_add(log->rrweb, json_item(events, i), line, error))
            return false;
    return true;
}

static void choose_reader(JsonLog *log, const Json *record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(trace_formats); i++) {
        if (is_chosen(log, trace_formats[i]->name, trace_formats[i]->recognises(record))) {
            log->format = trace_formats[i];
            return;
        }
    }
    const Json *first = json_item(json_member(record, "events"), 0);
    if (is_chosen(log, "rrweb", is_rrweb_event(first ? first : record)))
        log->rrweb = rrweb_reader_new(log->sink);
    else
        log->rows = json_rows_new(log->sink);
}

static bool read_record(const Json *record, size_t line, void *data, GError **error)
{
    JsonLog *log = data;
    if (!job_check(log->sink->job, error))
        return false;
    if (record->type != JSON_OBJECT) {
        reject(g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, "this record is not a JSON object"),
               line, log);
        return true;
    }
    if (!log->format && !log->rrweb && !log->rows)
        choose_reader(log, record);
    if (log->format)
        return trace_collect(log->format, record, line, log->sink, error);
    return log->rrweb ? read_rrweb(log, record, line, error)
                      : json_rows_add(log->rows, record, line, error);
}

bool read_json_log(Input *input, EventSink *sink, GError **error)
{
    sink->format = "jsonl";
    JsonLog log = {.sink = sink};
    g_autoptr(Pattern) wrapped = pattern_new(WRAPPED_RRWEB, CASE_EXACT, NULL);
    JsonReader reader = {read_record, reject, &log,
                         pattern_matches(wrapped, input_peek(input, NULL))};
    bool read = json_read(input, reader, error) && (!log.rows || json_rows_finish(log.rows, error));
    g_clear_pointer(&log.rrweb, rrweb_reader_free);
    g_clear_pointer(&log.rows, json_rows_free);
    return read;
}
