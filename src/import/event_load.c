#include "import/event_load.h"

#include "data/properties.h"
#include "import/event_order.h"
#include "import/log_reading.h"
#include "import/stored_session.h"
#include "store/events.h"
#include "store/labels.h"
#include "util/text.h"

typedef struct {
    FileLoad *load;
    EventWriter *writer;
    int64_t last_stored_id, last_id; /* of the sessions before this file, and with its own */
    /* Under --replace, imported_file_earlier_sessions(); otherwise NULL. `label` may have renamed a
     * session since this file gave the session its identity. */
    GHashTable *earlier_ids;
    GHashTable
        *continued; /* the set of ids (int64_t *) of the stored sessions that the file adds to */
} EventLoad;

static StoredSession find_stored(const EventLoad *events, const PendingSession *pending,
                                 int64_t time_us)
{
    const int64_t *earlier_id =
        events->earlier_ids ? g_hash_table_lookup(events->earlier_ids, pending->identity) : NULL;
    StoredSession stored = earlier_id ? session_find_by_id(events->load->workspace, *earlier_id)
                                      : stored_session_find(events->load, pending, time_us);
    if (!g_hash_table_contains(events->continued, &stored.id))
        return stored;
    g_free(stored.task); /* two sessions of one file cannot both add to it */
    return (StoredSession){0};
}

static void open_session(EventLoad *events, PendingSession *pending, int64_t time_us)
{
    StoredSession stored =
        events->last_stored_id ? find_stored(events, pending, time_us) : (StoredSession){0};
    pending->stream = (EventStream){.session = stored.id ? stored.id : ++events->last_id,
                                    .steps = (uint32_t)stored.events};
    if (!stored.id)
        return;
    /* A task that the user set says nothing about whether two files belong together. */
    if (stored.task && label_is_manual(events->load->workspace, stored.id, "task"))
        g_clear_pointer(&stored.task, g_free);
    pending->before = g_memdup2(&stored, sizeof stored);
    g_ptr_array_add(events->load->stored_sessions, pending->before);
    g_hash_table_add(events->continued, &pending->before->id);
}

static void write_event(PendingSession *pending, const Event *event, void *data)
{
    EventLoad *events = data;
    if (!pending->stream.session)
        open_session(events, pending, event->time_us);
    event_writer_add(events->writer, &pending->stream, event);
}

/* A secret may have been written before the reader learnt that it was one: in a field that showed
 * it, in a label that repeated it, or as the first digits of a card number. */
static void scrub_events(Timeline *timeline, const StringTable *entered)
{
    g_autoptr(SecretSet) secrets = secret_set_new(entered);
    for (size_t i = 0; i < timeline->count; i++) {
        Event *event = &timeline->events[i];
        secret_set_scrub_event(secrets, event, timeline->strings);
        if (event->properties)
            event->properties = properties_scrub(event->properties, secrets, timeline->strings);
    }
}

static void order_events(EventSink *sink, Timeline *timeline, uint64_t *repeats)
{
    /* One step back is no proof that a file has its newest row first. */
    OrderRepair repair =
        events_put_in_order(timeline, sink->events == sink->good_rows && sink->falls > 1);
    *repeats += repair.repeats;
    if (repair.setback_us)
        event_sink_note(sink,
                        "the clock is set back within a session, as by %s: the file's order "
                        "was kept, and the later times were moved on",
                        text_duration((double)repair.setback_us / 1000).text);
    else if (repair.reversed)
        event_sink_note(sink, "the newest row comes first: read in reverse");
    else if (!repair.repeats)
        event_sink_note(sink, "rows were out of order: sorted by time");
}

/* Does to a session's new events what had to wait for the end of the file. */
static void revise_events(FileLoad *load, PendingSession *pending, uint64_t *repeats)
{
    EventSink *sink = load->sink;
    const SessionExtras *extras = pending->extras;
    const char *late = extras ? extras->late_properties : NULL;
    const StringTable *secrets = extras && extras->secrets->count > 0 ? extras->secrets : NULL;
    uint64_t kept = pending_steps_before(pending);
    bool all_tied = pending->totals.start_us != NO_TIME && pending->stream.steps > kept + 1 &&
                    pending->totals.start_us == pending->totals.end_us;
    bool reorders = pending->out_of_order || (all_tied && sink->falls > 1 && !sink->rises);
    if (!late && !secrets && !reorders)
        return;
    g_autoptr(Timeline) timeline = events_load(load->workspace, pending->stream.session, kept);
    for (size_t i = 0; late && i < timeline->count; i++)
        timeline->events[i].properties =
            properties_extend(timeline->events[i].properties, late, timeline->strings);
    if (secrets)
        scrub_events(timeline, secrets);
    if (reorders)
        order_events(sink, timeline, repeats);
    events_store(load->workspace, pending->stream.session, kept, timeline->events, timeline->count);
    EventTotals totals = NO_EVENTS;
    totals.digest = pending->totals.digest;
    for (size_t i = 0; i < timeline->count; i++)
        event_totals_add(&totals, &timeline->events[i]);
    pending->totals = totals;
}

bool load_events(FileLoad *load, Input *input, GError **error)
{
    Workspace *workspace = load->workspace;
    EventSink *sink = load->sink;
    g_autoptr(EventWriter) writer = event_writer_new(workspace, load->file.id);
    g_autoptr(GHashTable) earlier_ids =
        sink->options->replace ? imported_file_earlier_sessions(workspace, &load->file) : NULL;
    int64_t last_id = session_last_id(workspace);
    g_autoptr(GHashTable) continued = g_hash_table_new(g_int64_hash, g_int64_equal);
    EventLoad events = {load, writer, last_id, last_id, earlier_ids, continued};
    if (!read_events(input, sink, write_event, &events, error))
        return false;
    event_writer_flush(writer);
    uint64_t repeats = 0;
    for (size_t i = 0; i < sink->sessions->len && !job_cancelled(sink->job); i++)
        revise_events(load, event_sink_session_at(sink, i), &repeats);
    if (repeats > 0)
        event_sink_note(sink, "left out %s that repeat an earlier stretch of the file",
                        text_quantity(repeats, "event").text);
    sink->skipped += repeats;
    return job_check(sink->job, error);
}
