#include "store/dropped.h"

#include "store/events.h"
#include "store/invalidation.h"
#include "store/labels.h"
#include "store/query.h"
#include "store/session_writer.h"

void session_drop(Workspace *workspace, int64_t session)
{
    Value id = value_int(session);
    g_autofree char *participant = session_label(workspace, session, "participant");
    g_autofree char *identity = session_identity(workspace, session);
    query_run(workspace, "dropped.add", VALUES(id, value_text(identity)));
    invalidate_session(workspace, session);
    session_delete(workspace, session);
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
    enum { KEY, IS_PIECE };
    g_auto(Query) row = query_start(
        workspace, "dropped.find",
        VALUES(value_text(source.identity), value_count(source.digest), value_text(source.path),
               value_count(source.ordinal), value_int(source.distinctive),
               value_text(source.participant), value_count_or_null((uint64_t)source.date_us)));
    *extent = DROPPED_NOTHING;
    if (!query_next(&row))
        return NULL;
    *extent = query_int(&row, IS_PIECE) ? DROPPED_PIECES : DROPPED_WHOLE;
    return g_strdup(query_text(&row, KEY));
}

DropExtent session_drop_extent(Workspace *workspace, SessionSource source)
{
    DropExtent extent = DROPPED_NOTHING;
    g_free(find_dropped(workspace, source, &extent));
    return extent;
}

bool session_leave_out_pieces(Workspace *workspace, int64_t session, const char *identity)
{
    enum { STEP };
    Value id = value_int(session);
    g_autoptr(Timeline) timeline = events_load(workspace, session, 0);
    g_auto(Query) dropped =
        query_start(workspace, "dropped.steps", VALUES(id, value_text(identity)));
    size_t kept = 0;
    for (size_t i = 0, next_dropped = 0; i < timeline->count; i++) {
        if (next_dropped <= i)
            next_dropped = query_next(&dropped) ? (size_t)query_int(&dropped, STEP) : SIZE_MAX;
        if (next_dropped != i + 1)
            timeline->events[kept++] = timeline->events[i];
    }
    query_end(&dropped);
    if (kept == timeline->count)
        return true;
    query_run(workspace, "pages.delete", VALUES(id));
    session_replace_events(workspace, session, timeline->events, kept);
    session_delete_if_empty(workspace, session);
    return kept > 0;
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
