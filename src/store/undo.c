#include "store/undo.h"

#include "store/connection.h"
#include "store/detached.h"
#include "store/labels.h"
#include "store/splitting.h"

Change change_begin(Workspace *workspace, const char *command)
{
    return (Change){workspace, query_number(workspace, "change.add", VALUES(value_text(command)))};
}

bool change_label(Change change, int64_t session, const char *key, const char *value,
                  GError **error)
{
    Workspace *workspace = change.workspace;
    g_autofree char *old = session_label(workspace, session, key);
    query_run(workspace, "change.add_label",
              VALUES(value_int(change.id), value_int(session), value_text(key), value_text(old),
                     value_int(label_is_manual(workspace, session, key))));
    if (!session_set_label(workspace, session, key, value, error))
        return false;
    label_set_manual(workspace, session, key, true);
    if (g_str_equal(key, "participant")) {
        query_run(
            workspace, "change.add_attributes",
            VALUES(value_int(change.id), value_int(session), value_text(old), value_text(value)));
        query_run(workspace, "participant.pass_on", VALUES(value_text(old), value_text(value)));
        query_run(workspace, "participant.drop_if_gone", VALUES(value_text(old)));
    }
    return true;
}

size_t change_split(Change change, int64_t session, int64_t idle_us, GError **error)
{
    Workspace *workspace = change.workspace;
    g_autofree char *old_name = session_label(workspace, session, "session");
    int64_t old_idle_us = session_split_idle(workspace, session);
    g_autoptr(GArray) pieces = session_split(workspace, session, idle_us, error);
    if (!pieces)
        return 0;
    g_autofree char *identity = session_identity(workspace, session);
    for (size_t i = 0; pieces->len > 1 && i < pieces->len; i++) {
        int64_t piece = g_array_index(pieces, int64_t, i);
        query_run(workspace, "change.add_piece",
                  VALUES(value_int(change.id), value_int(piece), value_int(session),
                         value_text(old_name), value_count_or_null((uint64_t)old_idle_us)));
        summary_attach(workspace, piece, identity);
    }
    return pieces->len;
}

static bool undo_labels(Change change, GArray *sessions, GError **error)
{
    enum { SESSION, KEY, OLD_VALUE, WAS_MANUAL };
    Workspace *workspace = change.workspace;
    job_begin_stage(
        workspace->job,
        (uint64_t)query_number(workspace, "change.label_count", VALUES(value_int(change.id))),
        "taking back labels");
    g_auto(Query) row = query_start(workspace, "change.labels", VALUES(value_int(change.id)));
    for (int64_t previous = 0; query_next(&row); job_advance(workspace->job, 1)) {
        int64_t session = query_int(&row, SESSION);
        const char *key = query_text(&row, KEY);
        if (!session_set_label(workspace, session, key, query_text(&row, OLD_VALUE), error))
            return false;
        label_set_manual(workspace, session, key, query_int(&row, WAS_MANUAL));
        if (session != previous)
            g_array_append_val(sessions, session);
        previous = session;
    }
    query_run(workspace, "change.undo_attributes", VALUES(value_int(change.id)));
    return true;
}

/* A session as it was before a split. */
typedef struct {
    int64_t id;
    char *name;
    int64_t idle_us; /* not 0 if the session was itself a piece */
    GArray *pieces;  /* the ids (int64_t) of its pieces that still exist */
} SplitSession;

static void split_session_clear(void *data)
{
    SplitSession *whole = data;
    g_free(whole->name);
    g_array_unref(whole->pieces);
}

static GArray *read_splits(Change change)
{
    enum { WHOLE, PIECE, OLD_NAME, OLD_IDLE_US };
    GArray *wholes = g_array_new(false, false, sizeof(SplitSession));
    g_array_set_clear_func(wholes, split_session_clear);
    SplitSession whole = {0};
    g_auto(Query) row =
        query_start(change.workspace, "change.pieces", VALUES(value_int(change.id)));
    while (query_next(&row)) {
        if (!whole.pieces || whole.id != query_int(&row, WHOLE)) {
            whole = (SplitSession){query_int(&row, WHOLE), g_strdup(query_text(&row, OLD_NAME)),
                                   query_int(&row, OLD_IDLE_US),
                                   g_array_new(false, false, sizeof(int64_t))};
            g_array_append_val(wholes, whole);
        }
        int64_t piece = query_int(&row, PIECE);
        g_array_append_val(whole.pieces, piece);
    }
    return wholes;
}

static bool undo_splits(Change change, GArray *sessions, GError **error)
{
    Workspace *workspace = change.workspace;
    g_autoptr(GArray) wholes = read_splits(change);
    job_begin_stage(workspace->job, wholes->len, "joining sessions");
    for (size_t i = 0; i < wholes->len; i++, job_advance(workspace->job, 1)) {
        if (!job_check(workspace->job, error))
            return false;
        const SplitSession *whole = &g_array_index(wholes, SplitSession, i);
        int64_t session = g_array_index(whole->pieces, int64_t, 0);
        g_autofree char *identity = session_identity(workspace, session);
        for (size_t k = 0; k < whole->pieces->len; k++)
            summary_detach(workspace, g_array_index(whole->pieces, int64_t, k), identity, NO_FILE);
        sessions_join(workspace, whole->pieces);
        session_set_split_idle(workspace, session, whole->idle_us);
        if (!session_set_label(workspace, session, "session", whole->name, error))
            return false;
        summary_attach(workspace, session, identity);
        g_array_append_val(sessions, session);
    }
    return true;
}

GArray *change_undo(Workspace *workspace, char **command, GError **error)
{
    enum { ID, COMMAND };
    g_auto(Query) last = query_start(workspace, "change.last", NO_VALUES);
    if (!query_next(&last)) {
        fail_as(error, ERROR_NO_DATA,
                "there is no `label`, `split` or edit of `goals` to take back");
        return NULL;
    }
    Change change = {workspace, query_int(&last, ID)};
    *command = g_strdup(query_text(&last, COMMAND));
    query_end(&last);
    g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(int64_t));
    if (!undo_labels(change, sessions, error) || !undo_splits(change, sessions, error))
        return NULL;
    query_run(workspace, "change.remove", VALUES(value_int(change.id)));
    return g_steal_pointer(&sessions);
}

void changes_leave_pieces(Workspace *workspace, const GArray *pieces)
{
    for (size_t i = 1; i < pieces->len; i++)
        query_run(workspace, "changes.leave_piece",
                  VALUES(value_int(g_array_index(pieces, int64_t, i)),
                         value_int(g_array_index(pieces, int64_t, 0))));
}

void changes_return_to_pieces(Workspace *workspace, const GArray *pieces)
{
    for (size_t i = 0; i < pieces->len; i++)
        query_run(workspace, "changes.return_to_piece",
                  VALUES(value_int(g_array_index(pieces, int64_t, i)),
                         value_int(g_array_index(pieces, int64_t, 0))));
}
