#include "import/formats/xes.h"

#include "data/native_format.h"
#include "import/limits.h"
#include "import/table/record_adapter.h"
#include "util/text.h"

#include <expat.h>

typedef struct {
    XML_Parser parser;
    EventSink *collector;
    RecordAdapter *records;
    GPtrArray *of_trace, *of_event; /* of char *: key, value, key, value ... */
    size_t depth, event_depth;      /* the latter is 0 outside one */
    bool in_trace;
    char *participant;    /* of this trace */
    size_t traces, bytes; /* the latter since the last event or trace */
    GError **error;
} Xes;

static const char *pair_value(const char *const *pairs, size_t count, const char *key)
{
    for (size_t i = 0; i < count && pairs[i]; i += 2)
        if (g_str_equal(pairs[i], key))
            return pairs[i + 1];
    return NULL;
}

static const char *value_in(const GPtrArray *pairs, const char *key)
{
    return pair_value((const char *const *)pairs->pdata, pairs->len, key);
}

static size_t line_of(const Xes *xes)
{
    return XML_GetCurrentLineNumber(xes->parser);
}

static void refuse(Xes *xes, ErrorCode code, const char *reason)
{
    if (!*xes->error)
        fail_as(xes->error, code, "%s:%zu: %s", xes->collector->source->name, line_of(xes), reason);
    XML_StopParser(xes->parser, XML_FALSE);
}

static void keep_pair(GPtrArray *pairs, const char **attributes)
{
    const char *key = pair_value(attributes, SIZE_MAX, "key");
    const char *value = pair_value(attributes, SIZE_MAX, "value");
    if (!key || !value || pairs->len == 2 * MAX_TABLE_COLUMNS)
        return;
    g_autofree char *plain =
        g_str_has_suffix(key, XES_ESCAPED_SUFFIX) ? g_uri_unescape_string(value, NULL) : NULL;
    g_ptr_array_add(pairs, g_strndup(key, strlen(key) - (plain ? strlen(XES_ESCAPED_SUFFIX) : 0)));
    g_ptr_array_add(pairs, g_utf8_make_valid(plain ? plain : value, -1));
}

static void on_start(void *data, const char *whole_name, const char **attributes)
{
    Xes *xes = data;
    const char *name = strrchr(whole_name, ':') ? strrchr(whole_name, ':') + 1 : whole_name;
    if (++xes->depth > MAX_NESTING) {
        refuse(xes, ERROR_FAILED,
               small_printf("the XML is nested more than %d deep", MAX_NESTING).text);
    } else if (xes->depth == 1 && !g_str_equal(name, "log")) {
        refuse(xes, ERROR_NO_DATA, "this XML is no XES log");
    } else if (xes->depth == 2 && g_str_equal(name, "trace")) {
        xes->in_trace = true;
        xes->traces++;
    } else if (xes->depth == 2U + xes->in_trace && g_str_equal(name, "event")) {
        xes->event_depth = xes->depth;
    } else if (xes->event_depth ? xes->depth == xes->event_depth + 1
                                : xes->in_trace && xes->depth == 3) {
        keep_pair(xes->event_depth ? xes->of_event : xes->of_trace, attributes);
    }
}

/* The standard's keys go by the names of our fields, unless the log has those names too. */
static void put_pairs(Xes *xes, const GPtrArray *pairs, const char *name_is)
{
    if (value_in(pairs, "concept:name"))
        record_adapter_put(xes->records, name_is, value_in(pairs, "concept:name"));
    for (size_t i = 0; i < pairs->len; i += 2) {
        const char *key = pairs->pdata[i];
        if (g_str_equal(key, "time:timestamp") && pairs == xes->of_event)
            record_adapter_put(xes->records, "timestamp", pairs->pdata[i + 1]);
        else if (!word_in_list(key, "concept:name lifecycle:transition"))
            record_adapter_put(xes->records, key, pairs->pdata[i + 1]);
    }
}

/* A case can pass through many hands, and stays one session: that of the first. */
static void end_event(Xes *xes)
{
    const char *stage = value_in(xes->of_event, "lifecycle:transition");
    if (stage && g_ascii_strcasecmp(stage, "complete") != 0) {
        event_sink_skip(xes->collector,
                        small_printf("\"%s\" transitions", text_excerpt(stage).text).text);
        return;
    }
    const char *resource = value_in(xes->of_event, "org:resource");
    if (!xes->participant || !xes->in_trace) {
        g_free(xes->participant);
        xes->participant = g_strdup(resource && *resource ? resource : UNKNOWN_PARTICIPANT);
    }
    record_adapter_put(xes->records, "participant", xes->participant);
    if (xes->in_trace)
        record_adapter_put(xes->records, "session", small_printf("%zu", xes->traces).text);
    put_pairs(xes, xes->of_trace, "session");
    put_pairs(xes, xes->of_event, "action");
    if (!record_adapter_end(xes->records, line_of(xes), xes->error))
        XML_StopParser(xes->parser, XML_FALSE);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
    Xes *xes = data;
    if (xes->depth == xes->event_depth && !*xes->error) {
        end_event(xes);
        g_ptr_array_set_size(xes->of_event, 0);
        xes->event_depth = xes->bytes = 0;
    }
    if (xes->depth-- == 2 && xes->in_trace) {
        g_ptr_array_set_size(xes->of_trace, 0);
        g_clear_pointer(&xes->participant, g_free);
        xes->in_trace = false;
        xes->bytes = 0;
    }
}

static void on_doctype(void *xes, const char *name G_GNUC_UNUSED, const char *system G_GNUC_UNUSED,
                       const char *public G_GNUC_UNUSED, int has_subset G_GNUC_UNUSED)
{
    refuse(xes, ERROR_NO_DATA, "this XML has a DOCTYPE, which no XES log has");
}

bool read_xes(Input *input, EventSink *sink, GError **error)
{
    sink->format = "xes";
    g_autoptr(RecordAdapter) records = record_adapter_new(sink);
    g_autoptr(GPtrArray) of_trace = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) of_event = g_ptr_array_new_with_free_func(g_free);
    Xes xes = {XML_ParserCreate(input_is_recoded(input) ? "UTF-8" : NULL),
               sink,
               records,
               of_trace,
               of_event,
               .error = error};
    XML_SetUserData(xes.parser, &xes);
    XML_SetElementHandler(xes.parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(xes.parser, on_doctype);
    for (bool first = true, last = false; !last && !*error; first = false) {
        size_t length = 0;
        const char *chunk = input_chunk(input, &length, error);
        size_t blank = first && chunk ? strspn(chunk, " \t\r\n") : 0; /* XML allows none there */
        last = !chunk;
        xes.bytes += length;
        if (xes.bytes > MAX_LINE_BYTES)
            refuse(&xes, ERROR_FAILED,
                   small_printf("%d MB go by without an event", MAX_LINE_BYTES >> 20).text);
        if (!*error && XML_Parse(xes.parser, chunk ? chunk + blank : NULL,
                                 chunk ? (int)(length - blank) : 0, last) != XML_STATUS_OK)
            refuse(&xes, ERROR_FAILED,
                   last ? "the file ends in the middle of its XML"
                        : small_printf("this is not valid XML: %s",
                                       XML_ErrorString(XML_GetErrorCode(xes.parser)))
                              .text);
    }
    XML_ParserFree(xes.parser);
    g_free(xes.participant);
    return !*error && record_adapter_finish(records, error);
}
