/* Finds the stored session that a file's session goes on with, so that the sessions do not depend
 * on where an export was cut into files. Usually that is the one of the same participant and name.
 * It can also be:
 *
 *   - the same case, or long session id, under another user;
 *   - the same visit before or after its user logged in;
 *   - for a session that was cut at idle times, the person's session within that time of it. */
#pragma once

#include "import/file_load.h"

/* `first_us` is the time of the session's first event in the file. The id is 0 if there is none. */
StoredSession stored_session_find(const FileLoad *load, const PendingSession *pending,
                                  int64_t first_us);
/* Once the session is stored: records its user's login, and gives the user's name to the session if
 * it has been anonymous so far. */
void stored_session_identify(FileLoad *load, const PendingSession *pending);
/* Gives each device's anonymous sessions to its user, if it has had just one. */
void stored_sessions_identify_devices(Workspace *workspace);
