#include "store/splitting.h"

#include "store/detached.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/query.h"
#include "store/session_writer.h"

#define END_OF_STEPS ((int64_t)UINT32_MAX)

/* The step at which each piece starts. Events without a time come last, and stay in the last piece.
 */
static GArray *find_starts(Workspace *workspace, int64_t session, int64_t idle_us)
{
    enum { TIME_US };
    GArray *starts = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) query = query_start(workspace, "session.times", VALUES(value_int(session)));
    for (int64_t step = 1, last_us = 0; query_next(&query); step++) {
        int64_t time_us = query_int(&query, TIME_US);
        if (step == 1 || time_us - last_us > idle_us)
            g_array_append_val(starts, step);
        last_us = time_us;
    }
    return starts;
}

static Value actions_before(Workspace *workspace, Value session, int64_t step)
{
    return value_int(query_number(workspace, "session.actions_between",
                                  VALUES(session, value_int(1), value_int(step))));
}

/* Moves the events of session `from`, starting at step `first`, to the end of session `to`. */
static void move_tail(Workspace *workspace, Value from, int64_t first, Value to)
{
    bool has_pages = query_number(workspace, "session.has_pages", VALUES(from));
    Value staying = has_pages ? actions_before(workspace, from, first) : value_null();
    Value present = has_pages ? actions_before(workspace, to, END_OF_STEPS) : value_null();
    Value last_step = value_int(session_last_step(workspace, to.integer));
    query_run(workspace, "steps.move",
              VALUES(from, to, value_int(first), value_int(END_OF_STEPS), last_step));
    if (has_pages)
        query_run(workspace, "pages.move", VALUES(from, to, staying, present));
}

GArray *session_split(Workspace *workspace, int64_t session, int64_t idle_us, GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(int64_t));
    g_array_append_val(pieces, session);
    g_autoptr(GArray) starts = find_starts(workspace, session, idle_us);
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
    for (size_t piece = pieces->len - 1; piece > 0; piece--) {
        Value id = value_int(g_array_index(pieces, int64_t, piece));
        move_tail(workspace, whole, g_array_index(starts, int64_t, piece), id);
        session_recount(workspace, id.integer);
    }
    session_recount(workspace, session);
    return g_steal_pointer(&pieces);
}

void sessions_join(Workspace *workspace, const GArray *pieces)
{
    Value whole = value_int(g_array_index(pieces, int64_t, 0));
    for (size_t i = 0; i < pieces->len; i++) {
        Value piece = value_int(g_array_index(pieces, int64_t, i));
        invalidate_session(workspace, piece.integer);
        if (i > 0) {
            move_tail(workspace, piece, 1, whole);
            session_delete(workspace, piece.integer);
        }
    }
    session_set_split_idle(workspace, whole.integer, 0);
    session_recount(workspace, whole.integer);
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
