/* Turns an attribute of a session into a property of its events, once a later file shows that the
 * value changes within the session. All this needs a write transaction. */
#pragma once

#include "store/workspace.h"

/* Whether the events of the session's latest file other than `file` can have this property. */
bool session_has_earlier_property(Workspace *workspace, int64_t session, int64_t file,
                                  const char *key);

/* Which of a session's events get a property. */
typedef struct {
    int64_t session, file;
    bool of_file; /* those that came from `file`; otherwise all the others */
} EventChoice;

/* An event that has a value under this key keeps it. */
void events_add_property(Workspace *workspace, EventChoice choice, const char *key,
                         const char *value);
