/* Cuts a session where nothing happened for a while. */
#pragma once

#include "store/sessions.h"

/* Inside a write transaction. The pieces are called NAME-1, NAME-2 and so on, and have the
 * session's labels and attributes. Returns how many there are: 1 if it has no gap over `idle_us`,
 * or 0 after a failure. */
size_t session_split(Workspace *workspace, const Session *session, int64_t idle_us, GError **error);
