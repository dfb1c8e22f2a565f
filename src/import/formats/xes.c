#include "import/formats/xes.h"

#include "data/native_format.h"
#include "import/io/xml_stream.h"
#include "import/limits.h"
#include "import/table/record_adapter.h"
#include "util/text.h"

enum { MAX_HELD_BYTES = 1 << 20 }; /* of events that wait for their trace's participant */

/* The columns that the standard's keys and the structure of the log fill. */
typedef enum { XES_PARTICIPANT, XES_SESSION, XES_ACTION, XES_TIME, XES_COLUMNS } XesColumn;

/* One key of traces or of events. */
typedef struct {
    char *name;
    bool of_event;
    XesColumn standard; /* or XES_COLUMNS */
    bool has_column;    /* `column` is set, as it is when the key is first passed on */
    size_t column;
} XesKey;

typedef struct {
    XesKey *key;  /* NULL ends an event */
    size_t value; /* an offset in the `text` of its Pairs; or the line on which the event ends */
} Pair;

typedef struct {
    GHashTable *keys; /* name -> XesKey */
    GArray *pairs;    /* of Pair */
    GString *text;    /* the values, each with its NUL */
} Pairs;

typedef struct {
    EventSink *sink;
    RecordAdapter *records;
    size_t standard[XES_COLUMNS]; /* SIZE_MAX until one is needed */
    Pairs trace;                  /* of the open trace */
    Pairs events;                 /* of its events that have not been passed on */
    size_t event_depth;           /* of the open event, or 0 */
    bool in_trace;
    size_t traces;          /* so far */
    SmallString trace_name; /* the open trace's number, in case it has no name */
    size_t resource;        /* the offset of the open event's, or SIZE_MAX */
    bool completes;         /* the open event has the transition "complete", or none */
    GString *participant;   /* of the open trace, as far as its events so far say; or empty */
    bool settled;           /* no later event will change that */
    GError **error;
} XesReader;

static void key_free(void *key)
{
    g_free(((XesKey *)key)->name);
    g_free(key);
}

static Pairs pairs_new(void)
{
    return (Pairs){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, key_free),
                   g_array_new(false, false, sizeof(Pair)), g_string_new(NULL)};
}

static void pairs_free(Pairs pairs)
{
    g_hash_table_unref(pairs.keys);
    g_array_unref(pairs.pairs);
    g_string_free(pairs.text, true);
}

static void pairs_reset(Pairs pairs)
{
    g_array_set_size(pairs.pairs, 0);
    g_string_truncate(pairs.text, 0);
}

static XesColumn standard_of(const char *key, bool of_event)
{
    if (g_str_equal(key, "concept:name"))
        return of_event ? XES_ACTION : XES_SESSION;
    if (g_str_equal(key, "time:timestamp") && of_event)
        return XES_TIME;
    if (g_str_equal(key, "participant"))
        return XES_PARTICIPANT;
    return g_str_equal(key, "session") ? XES_SESSION : XES_COLUMNS;
}

static void keep_pair(XesReader *xes, const char *name, const char *value)
{
    bool of_event = xes->event_depth > 0;
    Pairs pairs = of_event ? xes->events : xes->trace;
    XesKey *key = g_hash_table_lookup(pairs.keys, name);
    if (!key && g_hash_table_size(pairs.keys) < MAX_TABLE_COLUMNS) {
        key = g_new(XesKey, 1);
        *key = (XesKey){g_strdup(name), of_event, .standard = standard_of(name, of_event)};
        g_hash_table_insert(pairs.keys, key->name, key);
    }
    if (!key || (!of_event && pairs.pairs->len == MAX_TABLE_COLUMNS))
        return;
    if (of_event && *name == 'o' && g_str_equal(name, "org:resource") && *value)
        xes->resource = pairs.text->len;
    if (of_event && *name == 'l' && g_str_equal(name, "lifecycle:transition"))
        xes->completes = g_ascii_strcasecmp(value, "complete") == 0;
    g_array_append_vals(pairs.pairs, &(Pair){key, pairs.text->len}, 1);
    g_string_append_len(pairs.text, value, (gssize)strlen(value) + 1);
}

static void read_attribute(XesReader *xes, const char **attributes)
{
    const char *key = xml_attribute(attributes, "key");
    const char *value = xml_attribute(attributes, "value");
    if (!key || !value)
        return;
    g_autofree char *plain =
        g_str_has_suffix(key, XES_ESCAPED_SUFFIX) ? g_uri_unescape_string(value, NULL) : NULL;
    g_autofree char *name = plain ? g_strndup(key, strlen(key) - strlen(XES_ESCAPED_SUFFIX)) : NULL;
    g_autofree char *valid = plain ? g_utf8_make_valid(plain, -1) : NULL;
    keep_pair(xes, name ? name : key, valid ? valid : value);
}

static void on_start(XmlStream *xml, const char *name, const char **attributes, void *data)
{
    XesReader *xes = data;
    size_t depth = xml_depth(xml);
    if (depth == 1 && !g_str_equal(name, "log")) {
        xml_refuse(xml, ERROR_NO_DATA, "this XML is no XES log");
    } else if (depth == 2 && g_str_equal(name, "trace")) {
        xes->in_trace = true;
        xes->trace_name = small_printf("%zu", ++xes->traces);
    } else if (depth == 2U + xes->in_trace && g_str_equal(name, "event")) {
        xes->event_depth = depth;
        xes->resource = SIZE_MAX;
        xes->completes = true;
    } else if (xes->event_depth ? depth == xes->event_depth + 1 : xes->in_trace && depth == 3) {
        read_attribute(xes, attributes);
    }
}

static size_t standard_column(XesReader *xes, XesColumn column)
{
    static const char *const headings[XES_COLUMNS] = {"participant", "session", "action",
                                                      "timestamp"};
    if (xes->standard[column] == SIZE_MAX)
        xes->standard[column] = record_adapter_add_column(xes->records, headings[column], false);
    return xes->standard[column];
}

/* The standard's columns come first, and so win over a key such as "action". A trace's key can
 * label its session, but is never part of an event; it gets a prefix if events have it too. */
static size_t new_column(XesReader *xes, const XesKey *key)
{
    if (key->standard < XES_COLUMNS)
        return standard_column(xes, key->standard);
    if (g_hash_table_contains(xes->events.keys, "concept:name"))
        standard_column(xes, XES_ACTION);
    if (g_hash_table_contains(xes->events.keys, "time:timestamp"))
        standard_column(xes, XES_TIME);
    if (key->of_event)
        return record_adapter_add_column(xes->records, key->name, false);
    bool shared = g_hash_table_contains(xes->events.keys, key->name);
    g_autofree char *heading = g_strconcat(shared ? "case:" : "", key->name, NULL);
    LogField field = heading_match(key->name, xes->sink->options->column_map).field;
    return record_adapter_add_column(xes->records, heading, shared || field > FIELD_SCREEN_HEIGHT);
}

static void put_pair(XesReader *xes, Pair pair, const GString *text)
{
    if (!pair.key->has_column)
        pair.key->column = new_column(xes, pair.key);
    pair.key->has_column = true;
    record_adapter_set(xes->records, pair.key->column, text->str + pair.value);
}

static void put_trace(XesReader *xes)
{
    record_adapter_set(xes->records, standard_column(xes, XES_PARTICIPANT), xes->participant->str);
    if (xes->in_trace)
        record_adapter_set(xes->records, standard_column(xes, XES_SESSION), xes->trace_name.text);
    for (size_t i = 0; i < xes->trace.pairs->len; i++)
        put_pair(xes, g_array_index(xes->trace.pairs, Pair, i), xes->trace.text);
}

static void pass_events(XesReader *xes)
{
    bool at_start = true;
    for (size_t i = 0; i < xes->events.pairs->len && !*xes->error; i++) {
        Pair pair = g_array_index(xes->events.pairs, Pair, i);
        if (at_start)
            put_trace(xes);
        at_start = !pair.key;
        if (pair.key)
            put_pair(xes, pair, xes->events.text);
        else
            record_adapter_end(xes->records, pair.value, xes->error);
    }
    pairs_reset(xes->events);
}

/* A trace can pass through many hands, but stays one session. Its participant is the resource of
 * its first event that completes, or else of its first event. */
static void end_event(XesReader *xes, size_t line)
{
    g_array_append_vals(xes->events.pairs, &(Pair){NULL, line}, 1);
    if (!xes->in_trace || (!xes->settled && (xes->completes || xes->participant->len == 0)))
        g_string_assign(xes->participant, xes->resource == SIZE_MAX
                                              ? UNKNOWN_PARTICIPANT
                                              : xes->events.text->str + xes->resource);
    xes->settled |= xes->completes || !xes->in_trace || xes->events.text->len > MAX_HELD_BYTES;
    if (xes->settled)
        pass_events(xes);
}

static void on_end(XmlStream *xml, const char *name G_GNUC_UNUSED, const char *text G_GNUC_UNUSED,
                   void *data)
{
    XesReader *xes = data;
    if (xml_depth(xml) == xes->event_depth) {
        end_event(xes, xml_line(xml));
        xes->event_depth = 0;
        xml_end_record(xml);
    }
    if (xml_depth(xml) != 2)
        return;
    if (xes->in_trace) {
        pass_events(xes);
        pairs_reset(xes->trace);
        xml_end_record(xml);
    }
    g_string_truncate(xes->participant, 0);
    xes->in_trace = xes->settled = false;
}

bool read_xes(Input *input, EventSink *sink, GError **error)
{
    sink->format = "xes";
    g_autoptr(RecordAdapter) records = record_adapter_new(sink, NULL);
    g_autoptr(GString) participant = g_string_new(NULL);
    XesReader xes = {sink,          records,     {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX},
                     pairs_new(),   pairs_new(), .participant = participant,
                     .error = error};
    xml_read(input, (XmlReader){on_start, on_end, &xes, .kind = "XES log", .record = "an event"},
             error);
    pairs_free(xes.trace);
    pairs_free(xes.events);
    return !*error && record_adapter_finish(records, error);
}
