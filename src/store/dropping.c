#include "store/dropping.h"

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
static char *find_dropped(Workspace *workspace, SessionSource source)
{
    return query_string(workspace, "dropped.find",
                        VALUES(value_text(source.identity), value_count(source.digest),
                               value_text(source.path), value_int(source.distinctive)));
}

bool session_was_dropped(Workspace *workspace, SessionSource source)
{
    g_autofree char *key = find_dropped(workspace, source);
    return key != NULL;
}

void session_allow_again(Workspace *workspace, SessionSource source)
{
    for (char *key = NULL; (key = find_dropped(workspace, source)); g_free(key))
        query_run(workspace, "dropped.remove", VALUES(value_text(key)));
}

bool participant_was_dropped(Workspace *workspace, const char *participant)
{
    return query_number(workspace, "dropped.participant", VALUES(value_text(participant)));
}
