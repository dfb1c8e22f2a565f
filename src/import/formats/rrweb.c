#include "import/formats/rrweb.h"

#include "import/formats/rrweb_replay.h"
#include "util/text.h"

#define SESSION_KEYS "$session_id session_id sessionId replay_id replayId"
#define PERSON_KEYS "distinct_id user_id userId"
#define TAB_KEYS "$window_id window_id windowId tab_id tabId"

enum { MAX_EVENT_TYPE = 7 };

/* What an event, or an object around it, says of the event. Each is NULL if it is not said. */
typedef struct {
    const char *session, *person, *tab;
    bool session_is_unique; /* its name identifies it, even if its person changes at a login */
} Names;

/* An event that has been decoded, and waits for the names around it. */
typedef struct {
    size_t first, end; /* its records */
    size_t line;
    Names names;         /* its own */
    const char *skipped; /* why it is left out, or NULL */
    GError *problem;     /* why it is bad, or NULL */
} DecodedEvent;

typedef struct {
    const char *name, *person; /* either may be NULL */
    double ms;                 /* of the last event that names the person */
} Session;

struct RrwebReader {
    EventSink *sink;
    RrwebLog *log;
    GArray *extracted; /* of DecodedEvent: one for each placeholder in the current record */
    size_t filed;      /* how many of those have been given their names */
    StringTable *session_keys;
    GArray *sessions; /* of Session, indexed like `session_keys` */
    StringTable *tabs;
    const char *next_tab; /* of the next record, if a string before it names one */
    uint32_t batches;     /* the arrays of events so far */
};

static bool is_event(const Json *value)
{
    return json_member(value, "timestamp") && json_number(json_member(value, "type")) >= 0;
}

bool starts_rrweb_recording(const Json *value)
{
    if (json_member(value, "segment_id"))
        return value->items->len == 1;
    g_autoptr(Json) unpacked = is_packed(value) ? unpack(&(UnpackBudget){0}, value, NULL) : NULL;
    const Json *event = unpacked ? unpacked : value;
    const Json *data = json_member(event, "data");
    return is_event(event) && json_number(json_member(event, "type")) <= MAX_EVENT_TYPE &&
           (json_is(data, JSON_OBJECT) || is_compressed(data));
}

static const char *intern(RrwebReader *reader, const char *text)
{
    return text ? g_string_chunk_insert_const(reader->log->strings, text) : NULL;
}

static void clear_event(void *event)
{
    g_clear_error(&((DecodedEvent *)event)->problem);
}

RrwebReader *rrweb_reader_new(EventSink *sink, const char *first_tab)
{
    RrwebReader *reader = g_new(RrwebReader, 1);
    *reader = (RrwebReader){.sink = sink,
                            .log = rrweb_log_new(),
                            .extracted = g_array_new(false, false, sizeof(DecodedEvent)),
                            .session_keys = string_table_new(),
                            .sessions = g_array_new(false, true, sizeof(Session)),
                            .tabs = string_table_new()};
    g_array_set_clear_func(reader->extracted, clear_event);
    reader->next_tab = intern(reader, first_tab);
    return reader;
}

void rrweb_reader_free(RrwebReader *reader)
{
    rrweb_log_free(reader->log);
    g_array_unref(reader->extracted);
    string_table_free(reader->session_keys);
    g_array_unref(reader->sessions);
    string_table_free(reader->tabs);
    g_free(reader);
}

/* Whether the member holds the field: it is the one that --map names, or else one of `usual`. */
static bool holds(const RrwebReader *reader, const Json *member, LogField field, const char *usual)
{
    const char *mapped = reader->sink->options->column_map[field];
    return mapped ? *mapped && g_ascii_strcasecmp(mapped, member->key) == 0
                  : word_in_list(member->key, usual);
}

/* `names`, with what the object's members say instead. */
static Names read_names(RrwebReader *reader, const Json *object, Names names)
{
    bool is_export = json_member(object, "snapshots") || json_member(object, "snapshotsByWindowId");
    const Json *ids = is_export ? json_at(object, "person/distinct_ids") : NULL;
    if (ids && json_text(json_item(ids, 0)) &&
        holds(reader, ids, FIELD_PARTICIPANT, "distinct_ids"))
        names.person = intern(reader, json_text(json_item(ids, 0)));
    const Json *member = NULL;
    for (size_t i = 0; json_is(object, JSON_OBJECT) && (member = json_child(object, i)); i++) {
        if (!json_text(member) || g_str_equal(member->key, "type") ||
            g_str_equal(member->key, "timestamp"))
            continue;
        if (holds(reader, member, FIELD_SESSION, is_export ? "id" : SESSION_KEYS)) {
            names.session = intern(reader, member->text);
            names.session_is_unique = g_str_equal(member->key, "$session_id");
        } else if (holds(reader, member, FIELD_PARTICIPANT, PERSON_KEYS)) {
            names.person = intern(reader, member->text);
        } else if (word_in_list(member->key, TAB_KEYS)) {
            names.tab = intern(reader, member->text);
        }
    }
    return names;
}

/* `event` is an object, or else NULL with the `problem` of unpacking it. */
static DecodedEvent decode_unpacked(RrwebReader *reader, const Json *event, GError *problem,
                                    size_t line)
{
    DecodedEvent decoded = {.first = reader->log->records->len, .line = line, .problem = problem};
    if (event) {
        decoded.names = read_names(reader, event, (Names){0});
        decoded.skipped = rrweb_log_add(reader->log, event, &decoded.problem);
    }
    decoded.end = reader->log->records->len;
    return decoded;
}

static DecodedEvent decode(RrwebReader *reader, const Json *value, size_t line)
{
    if (!is_packed(value))
        return decode_unpacked(reader, value, NULL, line);
    GError *problem = NULL;
    g_autoptr(Json) event = unpack(&reader->log->budget, value, &problem);
    return decode_unpacked(reader, event, problem, line);
}

/* Forgets all but the first `kept` of the extracted events. Their records stay in the log, but in
 * no session. */
static void forget_extracted(RrwebReader *reader, size_t kept)
{
    g_array_set_size(reader->extracted, (guint)kept);
    reader->filed = 0;
}

bool rrweb_reader_extract(RrwebReader *reader, const Json *item, size_t earlier, size_t line)
{
    if (!is_event(item) && !is_packed(item))
        return false;
    forget_extracted(reader, earlier); /* what only looked like events, in this one's payload */
    DecodedEvent event = decode(reader, item, line);
    g_array_append_val(reader->extracted, event);
    return true;
}

void rrweb_reader_abandon_record(RrwebReader *reader)
{
    forget_extracted(reader, 0);
}

static Session *session_at(RrwebReader *reader, const char *key, uint32_t *index)
{
    *index = string_table_add(reader->session_keys, key);
    g_array_set_size(reader->sessions, reader->session_keys->count);
    return &g_array_index(reader->sessions, Session, *index);
}

/* Finds or adds the session of an event, and returns its index. An event that names no person
 * joins the first session of its name. */
static uint32_t find_session(RrwebReader *reader, Names names, double ms)
{
    const char *name = names.session ? names.session : "";
    uint32_t index = 0;
    Session *session = session_at(reader, name, &index);
    if (!names.session_is_unique && names.person && session->person &&
        !g_str_equal(names.person, session->person)) {
        g_autofree char *key = g_strconcat(name, "\xff", names.person, NULL); /* no byte of UTF-8 */
        session = session_at(reader, key, &index);
    }
    session->name = names.session;
    if (names.person && (!session->person || ms >= session->ms))
        *session = (Session){names.session, names.person, ms};
    return index;
}

/* Puts the event's records in their session and tab, and counts the event. */
static void file_event(RrwebReader *reader, DecodedEvent *event, Names outer, uint32_t batch)
{
    if (event->skipped)
        event_sink_skip(reader->sink, event->skipped);
    else
        event_sink_count_row(reader->sink, event->line, g_steal_pointer(&event->problem));
    if (event->first == event->end)
        return;
    Names own = event->names;
    Names names = {own.session ? own.session : outer.session,
                   own.person ? own.person : outer.person, own.tab ? own.tab : outer.tab,
                   own.session_is_unique || outer.session_is_unique};
    RrwebRecord *records = &g_array_index(reader->log->records, RrwebRecord, 0);
    uint32_t session = find_session(reader, names, records[event->first].ms);
    uint32_t tab = string_table_add(reader->tabs, names.tab ? names.tab : "");
    for (size_t i = event->first; i < event->end; i++) {
        records[i].session = session;
        records[i].tab = tab;
        records[i].batch = batch;
    }
}

static void read_event(RrwebReader *reader, const Json *value, size_t line, Names outer,
                       uint32_t batch)
{
    DecodedEvent event = decode(reader, value, line);
    file_event(reader, &event, outer, batch);
}

/* Whether the value is meant for an event, even if it lacks a part of one. */
static bool resembles_event(const Json *value)
{
    return (json_member(value, "type") || json_member(value, "timestamp")) &&
           json_is(json_member(value, "data"), JSON_OBJECT);
}

/* Files the events whose placeholders lie in an array or object. Returns whether there are any. */
static bool read_container(RrwebReader *reader, const Json *container, size_t line, Names names,
                           size_t depth)
{
    if (!container->items || depth == JSON_WATCHED_DEPTH)
        return false;
    names = read_names(reader, container, names);
    bool by_tab = container->key &&
                  word_in_list(container->key, "snapshotsByWindowId snapshot_data_by_window_id");
    uint32_t batch = ++reader->batches;
    bool found = false;
    const Json *child = NULL;
    for (size_t i = 0; (child = json_child(container, i)); i++) {
        if (by_tab && child->key)
            names.tab = intern(reader, child->key);
        if (json_was_extracted(child)) {
            file_event(reader, &g_array_index(reader->extracted, DecodedEvent, reader->filed++),
                       names, batch);
            found = true;
        } else if (read_container(reader, child, line, names, depth + 1)) {
            found = true;
        } else if (container->type == JSON_ARRAY && resembles_event(child)) {
            read_event(reader, child, line, names, batch);
        }
    }
    return found;
}

void rrweb_reader_add(RrwebReader *reader, const Json *record, size_t line)
{
    Names names = {.tab = g_steal_pointer(&reader->next_tab)};
    bool holds_events = reader->extracted->len > 0;
    /* An event's payload can hold what looks like events, and a batch can have a timestamp. */
    bool is_one_event = holds_events ? is_event(record) && resembles_event(record)
                                     : is_event(record) || resembles_event(record);
    if (is_one_event || is_packed(record))
        read_event(reader, record, line, names, 0);
    else if (holds_events)
        read_container(reader, record, line, names, 0);
    else if (record->type == JSON_SCALAR)
        reader->next_tab = intern(reader, record->text);
    else
        event_sink_skip(reader->sink, OTHER_RECORDS);
    forget_extracted(reader, 0);
}

static int compare_records(const void *first, const void *second)
{
    const RrwebRecord *a = first;
    const RrwebRecord *b = second;
    if (a->session != b->session)
        return a->session < b->session ? -1 : 1;
    return (a->ms > b->ms) - (a->ms < b->ms);
}

/* The sort is stable, so events of one millisecond keep the file's order. */
static void sort_records(GArray *records)
{
    for (size_t i = 1; i < records->len; i++) {
        if (compare_records(&g_array_index(records, RrwebRecord, i - 1),
                            &g_array_index(records, RrwebRecord, i)) > 0) {
            g_array_sort(records, compare_records);
            return;
        }
    }
}

bool rrweb_reader_finish(RrwebReader *reader, GError **error)
{
    GArray *records = reader->log->records;
    sort_records(records);
    size_t end = 0;
    for (uint32_t session = 0; session < reader->sessions->len; session++) {
        size_t first = end;
        while (end < records->len && g_array_index(records, RrwebRecord, end).session == session)
            end++;
        const Session *names = &g_array_index(reader->sessions, Session, session);
        Recording recording = {.session = names->name,
                               .person = names->person,
                               .records = &g_array_index(records, RrwebRecord, first),
                               .count = end - first,
                               .log = reader->log};
        if (!rrweb_replay(&recording, reader->sink, error))
            return false;
    }
    return true;
}
