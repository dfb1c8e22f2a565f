#include "import/formats/json_logs.h"

#include "import/formats/rrweb.h"
#include "import/formats/traces.h"
#include "import/table/record_adapter.h"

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
    RecordAdapter *records;
} JsonLog;

/* Nested objects become columns with dotted names, such as "target.label". */
static void flatten(RecordAdapter *records, const Json *object, const char *prefix)
{
    for (size_t i = 0; object && i < object->items->len; i++) {
        const Json *member = object->items->pdata[i];
        g_autofree char *dotted =
            prefix ? g_strdup_printf("%.200s.%.200s", prefix, member->key) : NULL;
        const char *name = dotted ? dotted : member->key;
        if (member->type == JSON_OBJECT)
            flatten(records, member, name);
        else if (member->type != JSON_NULL)
            record_adapter_put(records, name, member->text ? member->text : "");
    }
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
    event_sink_count_row(((JsonLog *)data)->sink, line, problem);
}

/* `outer` is the object whose list the event is in, or NULL. */
static bool read_event(JsonLog *log, const Json *event, const Json *outer, size_t line,
                       GError **error)
{
    if (event->type != JSON_OBJECT) {
        reject(g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, "this record is not a JSON object"),
               line, log);
        return true;
    }
    if (!log->records && !log->rrweb && is_chosen(log, "rrweb", is_rrweb_event(event)))
        log->rrweb = rrweb_reader_new(log->sink);
    if (log->rrweb)
        return rrweb_reader_add(log->rrweb, event, line, error);
    log->records = log->records ? log->records : record_adapter_new(log->sink);
    flatten(log->records, outer, NULL);
    flatten(log->records, event, NULL);
    return record_adapter_end(log->records, line, error);
}

static bool read_record(const Json *record, size_t line, void *data, GError **error)
{
    JsonLog *log = data;
    if (!job_check(log->sink->job, error))
        return false;
    for (size_t i = 0;
         !log->format && !log->records && !log->rrweb && i < G_N_ELEMENTS(trace_formats); i++)
        if (is_chosen(log, trace_formats[i]->name, trace_formats[i]->recognises(record)))
            log->format = trace_formats[i];
    if (log->format && record->type == JSON_OBJECT)
        return trace_collect(log->format, record, line, log->sink, error);
    const Json *events = json_member(record, "events");
    if (json_length(events) == 0 || json_item(events, 0)->type != JSON_OBJECT ||
        json_member(record, "type") || json_member(record, "event"))
        return read_event(log, record, NULL, line, error);
    for (size_t i = 0; i < json_length(events); i++)
        if (!read_event(log, json_item(events, i), record, line, error))
            return false;
    return true;
}

bool read_json_log(Input *input, EventSink *sink, GError **error)
{
    sink->format = "jsonl";
    JsonLog log = {.sink = sink};
    g_autoptr(Pattern) wrapped = pattern_new(WRAPPED_RRWEB, CASE_EXACT, NULL);
    JsonReader reader = {read_record, reject, &log,
                         pattern_matches(wrapped, input_peek(input, NULL))};
    bool read = json_read(input, reader, error) &&
                (!log.records || record_adapter_finish(log.records, error));
    g_clear_pointer(&log.rrweb, rrweb_reader_free);
    g_clear_pointer(&log.records, record_adapter_free);
    return read;
}
