#include "store/logins.h"

#include "store/query.h"

void login_add(Workspace *workspace, int64_t session, const char *anonymous_id)
{
    query_run(workspace, "login.add", VALUES(value_int(session), value_text(anonymous_id)));
}

char *login_user(Workspace *workspace, const char *anonymous_id)
{
    return query_string(workspace, "login.user", VALUES(value_text(anonymous_id)));
}

GArray *logins_anonymous_sessions(Workspace *workspace)
{
    GArray *sessions = g_array_new(false, false, sizeof(int64_t));
    g_auto(Query) row = query_start(workspace, "logins.anonymous_sessions", NO_VALUES);
    while (query_next(&row))
        g_array_append_vals(sessions, &(int64_t){query_int(&row, 0)}, 1);
    return sessions;
}
