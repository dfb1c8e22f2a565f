/* Creates, completes and deletes sessions. Everything here must be called inside a write
 * transaction, and leaves it to the caller to discard derived data (see invalidation.h).
 *
 * An import looks for a session at its first event, and appends the events through event_writer.h.
 * A new session has only an id until the file has been read; sessions_add() then stores it. */
#pragma once

#include "store/session_files.h"

/* A session as it was before an import began to append to it. */
typedef struct {
    int64_t id; /* 0 if there is no such session */
    uint64_t events;
    int64_t end_us; /* the time of its last event, or NO_TIME */
    char *task;     /* or NULL; the caller frees it */
} StoredSession;

/* With a NULL `participant`, anyone's session of that name. */
StoredSession session_find(Workspace *workspace, const char *participant, const char *name);
StoredSession session_find_by_id(Workspace *workspace, int64_t session);
/* The same as session_find(), but only if just one such session has a time within `span`. */
StoredSession session_find_only(Workspace *workspace, const char *participant, const char *name,
                                TimeSpan span);
/* Among the participant's sessions that were cut at idle times, the one that starts next before
 * `stamp` ("-20240501-100000") or else next after it, if it has a time within `span`. */
StoredSession session_find_neighbour(Workspace *workspace, const char *participant,
                                     const char *stamp, TimeSpan span);
/* The greatest id of a session; 0 if there is none. */
int64_t session_last_id(Workspace *workspace);

/* A NULL text or a NaN size is unknown. */
typedef struct {
    const char *name, *participant;
    const char *task, *interface, *domain, *subdomain, *intention;
    double screen_width, screen_height;
    int64_t attribute_set; /* from attribute_set_add(), or 0 */
} SessionFields;

/* Stores new sessions, with the totals in `files`, but not those rows themselves. This is fastest
 * with SESSIONS_AT_ONCE sessions a call. To relabel any other session, use labels.h. */
void sessions_add(Workspace *workspace, const SessionFields *fields, const NewSessionFile *files,
                  size_t count);
/* Stores attributes that any number of new sessions may share. `pairs` is a JSON object of
 * strings, whose keys differ by more than letter case. Returns the set's id. */
int64_t attribute_set_add(Workspace *workspace, const char *pairs);
/* Stores what session_page() in sessions.h returns. `file` is the import that it came from. */
void session_add_page(Workspace *workspace, int64_t session, int64_t file, size_t action,
                      const char *elements, size_t chosen);

/* Sums the session's counts and duration from its rows of session_files. Reads no events. */
void session_update_totals(Workspace *workspace, int64_t session);
/* Adds just the row of `file` to totals that were current without it. */
void session_extend_totals(Workspace *workspace, int64_t session, int64_t file);
/* Gives the session these events in place of its own, counts its rows of session_files afresh,
 * updates its totals, and discards its dataset versions. Each event's file must have a row. */
void session_replace_events(Workspace *workspace, int64_t session, const Event *events,
                            size_t count);

void session_delete(Workspace *workspace, int64_t session);
void session_delete_if_empty(Workspace *workspace, int64_t session);
