/* Which kinds of data a workspace has. Each question stops at the first session that answers it,
 * and otherwise reads a row for every session. */
#pragma once

#include "store/workspace.h"

typedef enum {
    CONTENT_SESSIONS = 1,
    CONTENT_ACTIONS = 2,
    CONTENT_INPUT = 4, /* keys or mouse events */
    CONTENT_TASKS = 8, /* at least two */
} Content;

/* The Content bits of all that the workspace has. */
unsigned workspace_contents(Workspace *workspace);
/* Whether some session starts at a date, and not just at a time on its own clock. */
bool workspace_has_dates(Workspace *workspace);
