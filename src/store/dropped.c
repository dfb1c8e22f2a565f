#include "store/dropped.h"

#include "store/labels.h"

void session_drop(Workspace *workspace, int64_t session)
{
    Value id = value_int(session);
    g_autofree char *participant = session_label(workspace, session, "participant");
    g_autofree char *identity = query_string(workspace, "session.identity", VALUES(id));
    query_run(workspace, "dropped.add", VALUES(id, value_text(identity)));
    session_invalidate(workspace, session);
    query_run(workspace, "session.delete", VALUES(id));
    query_run(workspace, "participant.drop_if_gone", VALUES(value_text(participant)));
}

void sessions_purge_index(Workspace *workspace)
{
    query_run(workspace, "sessions.purge_index", NO_VALUES);
}

bool sessions_were_dropped(Workspace *workspace)
{
    return query_number(workspace, "dropped.any", NO_VALUES);
}

/* The key of the dropped session's rows, or NULL. The caller frees it. */
static char *find_dropped(Workspace *workspace, SessionSource source, DropExtent *extent)
{
    g_auto(Query) row = query_start(
        workspace, "dropped.find",
        VALUES(value_text(source.identity), value_count(source.digest), value_text(source.path),
               value_count(source.ordinal), value_int(source.distinctive),
               value_text(source.participant), value_count_or_null((uint64_t)source.date_us)));
    *extent = DROPPED_NOTHING;
    if (!query_next(&row))
        return NULL;
    *extent = query_int(&row, 1) ? DROPPED_PIECES : DROPPED_WHOLE;
    return g_strdup(query_text(&row, 0));
}

DropExtent session_drop_extent(Workspace *workspace, SessionSource source)
{
    DropExtent extent = DROPPED_NOTHING;
    g_free(find_dropped(workspace, source, &extent));
    return extent;
}

bool session_leave_out_pieces(Workspace *workspace, int64_t session, const char *identity)
{
    Value id = value_int(session);
    if (!query_number(workspace, "dropped.delete_pieces", VALUES(id, value_text(identity))))
        return true;
    static const char *const steps[] = {"pages.delete", "events.reorder", "piece.count",
                                        "session.total", "session.drop_if_empty"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        query_run(workspace, steps[i], VALUES(id));
    return query_number(workspace, "session.last_step", VALUES(id)) > 0;
}

void session_allow_again(Workspace *workspace, SessionSource source)
{
    for (char *key = NULL; (key = find_dropped(workspace, source, &(DropExtent){0})); g_free(key))
        query_run(workspace, "dropped.remove", VALUES(value_text(key)));
}

bool participant_was_dropped(Workspace *workspace, const char *participant)
{
    return query_number(workspace, "dropped.participant", VALUES(value_text(participant)));
}
