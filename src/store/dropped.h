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
    const char *identity; /* its participant and name; see Draft in import/event_sink.h */
    const char *participant;
    const char *path; /* of the file, or NULL */
    uint64_t ordinal; /* its position among the file's sessions */
    uint64_t digest;  /* of its events */
    bool distinctive; /* no other session has the same events by chance */
    int64_t
        date_us; /* of its first event, if only the file's name says which session it is; or 0 */
} SessionSource;

typedef enum { DROPPED_NOTHING, DROPPED_PIECES, DROPPED_WHOLE } DropExtent;

bool sessions_were_dropped(Workspace *workspace);
/* A dropped session is known by its names, or under other names by its events. */
DropExtent session_drop_extent(Workspace *workspace, SessionSource source);
/* Deletes the events that lie within the dropped pieces of the identity. Returns false if that was
 * all of the session, which is then deleted too. */
bool session_leave_out_pieces(Workspace *workspace, int64_t session, const char *identity);
/* Lets imports take the session again. */
void session_allow_again(Workspace *workspace, SessionSource source);
/* Whether the participant had sessions, and all of them were dropped. */
bool participant_was_dropped(Workspace *workspace, const char *participant);
