#include "store/contents.h"

#include "store/query.h"

unsigned workspace_contents(Workspace *workspace)
{
    enum { SESSIONS, ACTIONS, INPUT, TASKS };
    g_auto(Query) row = query_start(workspace, "workspace.contents", NO_VALUES);
    if (!query_next(&row))
        return 0;
    return (query_int(&row, SESSIONS) ? CONTENT_SESSIONS : 0U) |
           (query_int(&row, ACTIONS) ? CONTENT_ACTIONS : 0U) |
           (query_int(&row, INPUT) ? CONTENT_INPUT : 0U) |
           (query_int(&row, TASKS) ? CONTENT_TASKS : 0U);
}

bool workspace_has_dates(Workspace *workspace)
{
    return query_number(workspace, "workspace.has_dates", VALUES(value_int(YEAR_1980_US)));
}
