/* Which users have logged in on which devices, so that a device's anonymous sessions can be given
 * to its user whichever file they are in. A login is kept with a session, and goes when that does.
 */
#pragma once

#include "store/workspace.h"

/* Inside a write transaction: the session's participant was logged in under this anonymous id. */
void login_add(Workspace *workspace, int64_t session, const char *anonymous_id);
/* The one user of a device; NULL if it has had none or several. The caller frees the name. */
char *login_user(Workspace *workspace, const char *anonymous_id);
/* The ids (int64_t) of the sessions whose participant is a device with a login. This reads all
 * sessions. The caller frees the array. */
GArray *logins_anonymous_sessions(Workspace *workspace);
