/* Removes sessions, as when a participant withdraws consent, and keeps later imports from bringing
 * them back. A dropped session is remembered only by digests of its names, paths and events. */
#pragma once

#include "store/query.h"

/* Inside a write transaction, which must call sessions_purge_index() after the last of these. */
void session_drop(Workspace *workspace, int64_t session);
/* Takes the words of deleted sessions out of the search index. Costs as much as the index. */
void sessions_purge_index(Workspace *workspace);

/* A session as a file that is being imported gives it. */
typedef struct {
    const char *identity; /* its participant and name; see Draft in import/collector.h */
    const char *path;     /* of the file, or NULL */
    uint64_t digest;      /* of its events */
    bool distinctive;     /* it has so many events that no other session has the same by chance */
} SessionSource;

bool sessions_were_dropped(Workspace *workspace);
/* A dropped session is known by its names, or under other names by its events. */
bool session_was_dropped(Workspace *workspace, SessionSource source);
/* Lets imports take the session again. */
void session_allow_again(Workspace *workspace, SessionSource source);
/* Whether the participant had sessions, and all of them were dropped. */
bool participant_was_dropped(Workspace *workspace, const char *participant);
