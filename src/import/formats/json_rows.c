#include "import/formats/json_rows.h"

#include "import/table/record_adapter.h"

struct JsonRows {
    EventSink *sink;
    RecordAdapter *records;
};

JsonRows *json_rows_new(EventSink *sink)
{
    JsonRows *rows = g_new(JsonRows, 1);
    *rows = (JsonRows){sink, record_adapter_new(sink)};
    return rows;
}

void json_rows_free(JsonRows *rows)
{
    record_adapter_free(rows->records);
    g_free(rows);
}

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

/* `outer` is the object whose list the event is in, or NULL. */
static bool read_event(JsonRows *rows, const Json *event, const Json *outer, size_t line,
                       GError **error)
{
    if (event->type != JSON_OBJECT) {
        event_sink_count_row(
            rows->sink, line,
            g_error_new_literal(ACTLEX_ERROR, ERROR_FAILED, "this record is not a JSON object"));
        return true;
    }
    flatten(rows->records, outer, NULL);
    flatten(rows->records, event, NULL);
    return record_adapter_end(rows->records, line, error);
}

bool json_rows_add(JsonRows *rows, const Json *record, size_t line, GError **error)
{
    const Json *events = json_member(record, "events");
    if (json_length(events) == 0 || json_item(events, 0)->type != JSON_OBJECT ||
        json_member(record, "type") || json_member(record, "event"))
        return read_event(rows, record, NULL, line, error);
    for (size_t i = 0; i < json_length(events); i++)
        if (!read_event(rows, json_item(events, i), record, line, error))
            return false;
    return true;
}

bool json_rows_finish(JsonRows *rows, GError **error)
{
    return record_adapter_finish(rows->records, error);
}
