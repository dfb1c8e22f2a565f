/* Removes sessions, as when a participant withdraws consent, and keeps later imports from bringing
 * them back. A dropped session is remembered only by digests of its names, paths and events. */
#pragma once

#include "store/workspace.h"

/* Call this inside a write transaction, and call sessions_purge_index() after the last session. */
void session_drop(Workspace *workspace, int64_t session);
/* Takes the words of deleted sessions out of the search index, by rebuilding the whole index. */
void sessions_purge_index(Workspace *workspace);

/* A session as a file that is being imported gives it. */
typedef struct {
    const char *identity; /* its participant and name; see session_files.h */
    const char *participant;
    const char *path; /* of the file, or NULL */
    uint64_t ordinal; /* its position among the file's sessions */
    uint64_t digest;  /* of its events */
    bool distinctive; /* no other session has the same events by chance */
    /* The time of its first event, if only the file's name says which session it is; else 0. */
    int64_t date_us;
} SessionSource;

typedef enum { DROPPED_NOTHING, DROPPED_PIECES, DROPPED_WHOLE } DropExtent;

bool sessions_were_dropped(Workspace *workspace);
/* How much of the session was dropped. A dropped session is recognised by its names, or under
 * other names by its events. */
DropExtent session_drop_extent(Workspace *workspace, SessionSource source);
/* Deletes the session's events that lie within the identity's dropped pieces. Returns false if
 * no event is left, in which case the session is deleted too. */
bool session_leave_out_pieces(Workspace *workspace, int64_t session, const char *identity);
/* Lets imports take the session again. */
void session_allow_again(Workspace *workspace, SessionSource source);
/* Whether the participant had sessions, and all of them were dropped. */
bool participant_was_dropped(Workspace *workspace, const char *participant);
