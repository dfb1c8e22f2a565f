#include "store/splitting.h"

/* The step at which each piece starts. Events without a time come last, and stay with the last. */
static GArray *find_starts(Workspace *workspace, const Session *session, int64_t idle_us)
{
    GArray *starts = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) query = query_start(workspace, "session.times", VALUES(value_int(session->id)));
    for (int64_t step = 1, last_us = 0; query_next(&query); step++) {
        if (step == 1 || query_int(&query, 0) - last_us > idle_us)
            g_array_append_val(starts, step);
        last_us = query_int(&query, 0);
    }
    return starts;
}

size_t session_split(Workspace *workspace, const Session *session, int64_t idle_us, GError **error)
{
    if (!(session->duration_ms * 1000 > (double)idle_us))
        return 1;
    g_autoptr(GArray) starts = find_starts(workspace, session, idle_us);
    if (starts->len < 2)
        return 1;
    session_forget(workspace, session, true);
    Value id = value_int(session->id);
    for (size_t piece = 0; piece < starts->len; piece++) {
        g_autofree char *name = g_strdup_printf("%s-%zu", session->name, piece + 1);
        Values naming = VALUES(id, value_text("session"), value_text(name));
        g_autofree char *taken = query_string(workspace, "session.name_taken", naming);
        if (taken)
            return fail(error, "there is a session %s already, so nothing was split", taken);
        if (piece == 0) {
            query_run(workspace, "session.set_field", naming);
            continue;
        }
        Value own = value_int(query_number(workspace, "piece.add", VALUES(id, value_text(name))));
        int64_t first = g_array_index(starts, int64_t, piece);
        int64_t end = piece + 1 < starts->len ? g_array_index(starts, int64_t, piece + 1)
                                              : (int64_t)session->events + 1;
        query_run(workspace, "piece.fill", VALUES(id, own, value_int(first), value_int(end)));
        query_run(workspace, "piece.count", VALUES(own));
        query_run(workspace, "session.total", VALUES(own));
    }
    query_run(workspace, "piece.count", VALUES(id));
    query_run(workspace, "session.total", VALUES(id));
    return starts->len;
}
