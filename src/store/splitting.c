#include "store/splitting.h"

#include "data/visit.h"
#include "store/detached.h"
#include "store/events.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/query.h"
#include "store/session_writer.h"

/* The index of the first event of each piece. Events without a time come last, and stay in the
 * last piece. */
static GArray *find_starts(const Timeline *timeline, int64_t idle_us)
{
    GArray *starts = g_array_new(false, false, sizeof(size_t));
    const Event *events = timeline->events;
    for (size_t i = 0; i < timeline->count && events[i].time_us != NO_TIME; i++)
        if (i == 0 || events[i].time_us - events[i - 1].time_us > idle_us)
            g_array_append_val(starts, i);
    return starts;
}

static size_t count_actions(const Event *events, size_t count)
{
    size_t actions = 0;
    for (size_t i = 0; i < count; i++)
        actions += event_is_logged_action(&events[i]);
    return actions;
}

/* Moves the pages of session `from`, after those of its first `staying` actions, to session `to`,
 * after its `present` actions. Both then have rows for the same files. */
static void move_pages(Workspace *workspace, int64_t from, size_t staying, int64_t to,
                       size_t present)
{
    Values move =
        VALUES(value_int(from), value_int(to), value_count(staying), value_count(present));
    query_run(workspace, "session_files.copy", move);
    query_run(workspace, "pages.move", move);
}

static void distribute_events(Workspace *workspace, const Timeline *timeline, const GArray *starts,
                              const GArray *pieces)
{
    size_t end = timeline->count;
    size_t actions = count_actions(timeline->events, end);
    for (size_t piece = pieces->len; piece-- > 0;) {
        int64_t id = g_array_index(pieces, int64_t, piece);
        size_t start = g_array_index(starts, size_t, piece);
        actions -= count_actions(timeline->events + start, end - start);
        if (piece > 0)
            move_pages(workspace, g_array_index(pieces, int64_t, 0), actions, id, 0);
        session_replace_events(workspace, id, timeline->events + start, end - start);
        end = start;
    }
}

GArray *session_split(Workspace *workspace, int64_t session, int64_t idle_us, GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(pieces, session);
    g_autoptr(Timeline) timeline = events_load(workspace, session, 0);
    g_autoptr(GArray) starts = find_starts(timeline, idle_us);
    if (starts->len < 2)
        return g_steal_pointer(&pieces);
    Value whole = value_int(session);
    g_autofree char *stem = session_label(workspace, session, "session");
    for (size_t piece = 0; piece < starts->len; piece++) {
        g_autofree char *name = g_strdup_printf("%s-%zu", stem, piece + 1);
        Values naming = VALUES(whole, value_text("session"), value_text(name));
        g_autofree char *taken = query_string(workspace, "session.name_taken", naming);
        if (taken) {
            fail(error, "there is a session %s already, so nothing was split", taken);
            return NULL;
        }
        if (piece == 0) {
            query_run(workspace, "session.set_field", naming);
            continue;
        }
        int64_t id = query_number(workspace, "piece.add", VALUES(whole, value_text(name)));
        query_run(workspace, "piece.inherit", VALUES(whole, value_int(id)));
        g_array_append_val(pieces, id);
    }
    g_autofree char *identity = session_identity(workspace, session);
    summary_detach(workspace, session, identity, NO_FILE);
    invalidate_session(workspace, session);
    session_set_split_idle(workspace, session, idle_us);
    distribute_events(workspace, timeline, starts, pieces);
    return g_steal_pointer(&pieces);
}

void sessions_join(Workspace *workspace, const GArray *pieces)
{
    int64_t whole = g_array_index(pieces, int64_t, 0);
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(Event));
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func((GDestroyNotify)timeline_free);
    for (size_t i = 0, actions = 0; i < pieces->len; i++) {
        int64_t piece = g_array_index(pieces, int64_t, i);
        Timeline *timeline = events_load(workspace, piece, 0);
        g_ptr_array_add(timelines, timeline);
        g_array_append_vals(events, timeline->events, (unsigned)timeline->count);
        invalidate_session(workspace, piece);
        if (i > 0) {
            move_pages(workspace, piece, 0, whole, actions);
            session_delete(workspace, piece);
        }
        actions += count_actions(timeline->events, timeline->count);
    }
    session_set_split_idle(workspace, whole, 0);
    session_replace_events(workspace, whole, (const Event *)(void *)events->data, events->len);
}

int64_t session_split_idle(Workspace *workspace, int64_t session)
{
    return query_number(workspace, "session.idle", VALUES(value_int(session)));
}

void session_set_split_idle(Workspace *workspace, int64_t session, int64_t idle_us)
{
    query_run(workspace, "session.set_idle",
              VALUES(value_int(session), value_count_or_null((uint64_t)idle_us)));
}
