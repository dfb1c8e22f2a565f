/* SQL that users write. It can read the workspace and do nothing else. */
#pragma once

#include "data/table.h"
#include "store/sessions.h"

/* Runs one statement. Given a `selection`, the tables that have a row for each session, event or
 * summary show only that selection's. The caller frees the table. */
Table *user_sql_run(Workspace *workspace, const char *sql, const Selection *selection,
                    const char *title, GError **error);
