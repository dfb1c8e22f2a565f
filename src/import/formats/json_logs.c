#include "import/formats/json_logs.h"

#include "import/formats/json_rows.h"
#include "import/formats/rrweb.h"
#include "import/formats/traces.h"

static const TraceFormat *const trace_formats[] = {&mind2web_format, &motif_format,
                                                   &recorder_format, &selenium_format};

typedef struct {
    EventSink *sink;
    /* The first object, or the first of rrweb's events within it, sets one of these three. */
    const TraceFormat *format;
    RrwebReader *rrweb;
    JsonRows *rows;
    /* Records that are no objects may yet be part of a recording, until a reader is chosen. */
    size_t strays, first_stray_line;
    char *stray_text; /* of the last one, or NULL */
} JsonLog;

static bool has_reader(const JsonLog *log)
{
    return log->format || log->rrweb || log->rows;
}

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
    JsonLog *log = data;
    if (log->rrweb)
        rrweb_reader_abandon_record(log->rrweb);
    event_sink_count_row(log->sink, line, problem);
}

static void reject_strays(JsonLog *log)
{
    for (; log->strays > 0; log->strays--)
        reject(g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, "this record is not a JSON object"),
               log->first_stray_line, log);
}

static void consider_rrweb(JsonLog *log, const Json *value)
{
    if (!has_reader(log) && is_chosen(log, "rrweb", starts_rrweb_recording(value))) {
        log->rrweb = rrweb_reader_new(log->sink, log->stray_text);
        log->strays = 0;
    }
}

static void choose_reader(JsonLog *log, const Json *record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(trace_formats) && !log->format; i++)
        if (is_chosen(log, trace_formats[i]->name, trace_formats[i]->recognises(record)))
            log->format = trace_formats[i];
    if (!log->format)
        log->rows = json_rows_new(log->sink);
}

static bool extract_item(const Json *item, size_t earlier, size_t line, void *data)
{
    JsonLog *log = data;
    consider_rrweb(log, item);
    return log->rrweb && rrweb_reader_extract(log->rrweb, item, earlier, line);
}

static bool read_record(const Json *record, size_t line, void *data, GError **error)
{
    JsonLog *log = data;
    if (!job_check(log->sink->job, error))
        return false;
    consider_rrweb(log, record);
    if (log->rrweb) {
        rrweb_reader_add(log->rrweb, record, line);
        return true;
    }
    if (record->type != JSON_OBJECT) {
        if (log->strays++ == 0)
            log->first_stray_line = line;
        g_free(log->stray_text);
        log->stray_text = g_strdup(record->text);
        return true;
    }
    reject_strays(log);
    if (!has_reader(log))
        choose_reader(log, record);
    return log->format ? trace_collect(log->format, record, line, log->sink, error)
                       : json_rows_add(log->rows, record, line, error);
}

bool read_json_log(Input *input, EventSink *sink, GError **error)
{
    sink->format = "jsonl";
    JsonLog log = {.sink = sink};
    bool read = json_read(input, (JsonReader){read_record, reject, extract_item, &log}, error);
    reject_strays(&log);
    read = read && (!log.rows || json_rows_finish(log.rows, error)) &&
           (!log.rrweb || rrweb_reader_finish(log.rrweb, error));
    g_clear_pointer(&log.rrweb, rrweb_reader_free);
    g_clear_pointer(&log.rows, json_rows_free);
    g_free(log.stray_text);
    return read;
}
