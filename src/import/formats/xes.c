#include "import/formats/xes.h"

#include "data/native_format.h"
#include "import/limits.h"
#include "import/table/record_adapter.h"
#include "util/text.h"

#include <expat.h>

typedef struct {
    XML_Parser parser;
    EventSink *sink;
    RecordAdapter *records;
    GPtrArray *trace_pairs; /* of char *: the open trace's key, value, key, value ... */
    GPtrArray *event_pairs; /* likewise for the open event */
    size_t depth;           /* of the open element; the <log> is at 1 */
    size_t event_depth;     /* of the open event, or 0 */
    bool in_trace;
    char *participant; /* of the open trace */
    size_t traces;     /* so far */
    size_t bytes;      /* read since the last event or trace ended */
    GError **error;
} XesReader;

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

static size_t line_of(const XesReader *xes)
{
    return XML_GetCurrentLineNumber(xes->parser);
}

static void refuse(XesReader *xes, ErrorCode code, const char *reason)
{
    if (!*xes->error)
        fail_as(xes->error, code, "%s:%zu: %s", xes->sink->source->name, line_of(xes), reason);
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
    XesReader *xes = data;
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
        keep_pair(xes->event_depth ? xes->event_pairs : xes->trace_pairs, attributes);
    }
}

/* Puts the pairs into the record. The standard's concept:name goes into `name_column`, and
 * time:timestamp into the time, unless the log has keys of those names too. */
static void put_pairs(XesReader *xes, const GPtrArray *pairs, const char *name_column)
{
    if (value_in(pairs, "concept:name"))
        record_adapter_put(xes->records, name_column, value_in(pairs, "concept:name"));
    for (size_t i = 0; i < pairs->len; i += 2) {
        const char *key = pairs->pdata[i];
        if (g_str_equal(key, "time:timestamp") && pairs == xes->event_pairs)
            record_adapter_put(xes->records, "timestamp", pairs->pdata[i + 1]);
        else if (!word_in_list(key, "concept:name lifecycle:transition"))
            record_adapter_put(xes->records, key, pairs->pdata[i + 1]);
    }
}

/* A trace can pass through many hands, but stays one session, whose participant is its first
 * resource. */
static void end_event(XesReader *xes)
{
    const char *transition = value_in(xes->event_pairs, "lifecycle:transition");
    if (transition && g_ascii_strcasecmp(transition, "complete") != 0) {
        event_sink_skip(xes->sink,
                        small_printf("\"%s\" transitions", text_excerpt(transition).text).text);
        return;
    }
    const char *resource = value_in(xes->event_pairs, "org:resource");
    if (!xes->participant || !xes->in_trace) {
        g_free(xes->participant);
        xes->participant = g_strdup(resource && *resource ? resource : UNKNOWN_PARTICIPANT);
    }
    record_adapter_put(xes->records, "participant", xes->participant);
    if (xes->in_trace)
        record_adapter_put(xes->records, "session", small_printf("%zu", xes->traces).text);
    put_pairs(xes, xes->trace_pairs, "session");
    put_pairs(xes, xes->event_pairs, "action");
    if (!record_adapter_end(xes->records, line_of(xes), xes->error))
        XML_StopParser(xes->parser, XML_FALSE);
}

static void on_end(void *data, const char *name G_GNUC_UNUSED)
{
    XesReader *xes = data;
    if (xes->depth == xes->event_depth && !*xes->error) {
        end_event(xes);
        g_ptr_array_set_size(xes->event_pairs, 0);
        xes->event_depth = xes->bytes = 0;
    }
    if (xes->depth-- == 2 && xes->in_trace) {
        g_ptr_array_set_size(xes->trace_pairs, 0);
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

/* A NULL chunk ends the document. */
static void parse_chunk(XesReader *xes, const char *chunk, size_t length)
{
    if (XML_Parse(xes->parser, chunk, chunk ? (int)length : 0, !chunk) == XML_STATUS_OK)
        return;
    const char *cause = XML_ErrorString(XML_GetErrorCode(xes->parser));
    if (chunk)
        refuse(xes, ERROR_FAILED, small_printf("this is not valid XML: %s", cause).text);
    else
        refuse(xes, ERROR_FAILED, "the file ends in the middle of its XML");
}

bool read_xes(Input *input, EventSink *sink, GError **error)
{
    sink->format = "xes";
    g_autoptr(RecordAdapter) records = record_adapter_new(sink);
    g_autoptr(GPtrArray) trace_pairs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) event_pairs = g_ptr_array_new_with_free_func(g_free);
    XesReader xes = {XML_ParserCreate(input_is_recoded(input) ? "UTF-8" : NULL),
                     sink,
                     records,
                     trace_pairs,
                     event_pairs,
                     .error = error};
    XML_SetUserData(xes.parser, &xes);
    XML_SetElementHandler(xes.parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(xes.parser, on_doctype);
    for (bool first = true, last = false; !last && !*error; first = false) {
        size_t length = 0;
        const char *chunk = input_chunk(input, &length, error);
        size_t blank =
            first && chunk ? strspn(chunk, " \t\r\n") : 0; /* XML allows no leading blanks */
        last = !chunk;
        xes.bytes += length;
        if (xes.bytes > MAX_LINE_BYTES)
            refuse(&xes, ERROR_FAILED,
                   small_printf("%d MB go by without an event", MAX_LINE_BYTES >> 20).text);
        if (!*error)
            parse_chunk(&xes, chunk ? chunk + blank : NULL, length - blank);
    }
    XML_ParserFree(xes.parser);
    g_free(xes.participant);
    return !*error && record_adapter_finish(records, error);
}
