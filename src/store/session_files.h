/* The table `session_files`, which has a row for the events that one file gave to one session. A
 * file can hold many sessions, and a session can come from several files, such as one of keys and
 * one of gaze. The rows let a later import tell which events it has seen, and replace just those.
 *
 * An identity is a session's participant and name as the log gives them. Unlike the names in the
 * table `sessions`, it stays the same when the user renames or splits the session.
 *
 * Changes must be made inside a write transaction. The caller frees every returned array. */
#pragma once

#include "data/event_totals.h"
#include "store/files.h"

/* A row that is about to be stored. */
typedef struct {
    int64_t session, file;
    size_t ordinal; /* the session's position among the file's sessions, from 0 */
    const char *identity;
    const EventTotals *totals;
    uint64_t detail_digest; /* of the events' properties; 0 if they have none */
} NewSessionFile;

enum { SESSIONS_AT_ONCE = 32 };

/* For up to SESSIONS_AT_ONCE new sessions, whose names are those of their identities. */
void session_files_add(Workspace *workspace, const NewSessionFile *rows, size_t count);
/* For any other session. Afterwards update its totals (session_writer.h). */
void session_file_add(Workspace *workspace, NewSessionFile row);
/* Deletes the session's events that came from the file, and their row. */
void session_file_delete(Workspace *workspace, int64_t session, int64_t file);
/* Makes the session's rows the totals of these events, and deletes the rows that have none. */
void session_files_recount(Workspace *workspace, int64_t session, const Event *events,
                           size_t count);
/* Whether any session may have other names than this identity, which it was imported under. With
 * NULL, whether any session may differ from its identity. */
bool session_was_renamed(Workspace *workspace, const char *identity);
bool session_has_several_files(Workspace *workspace, int64_t session);
/* Whether an earlier import of the file's path had these events at this position. */
bool session_file_was_imported(Workspace *workspace, const ImportedFile *file, size_t ordinal,
                               uint64_t digest);

typedef struct {
    int64_t session, file;
    uint64_t ordinal; /* the session's position in the file */
    uint64_t digest;  /* of the events as they were imported, before any split */
    uint64_t detail_digest;
    uint64_t events; /* how many of those the session has */
    int64_t idle_us; /* the gap at which the session was split; 0 unless it is a piece */
    char *identity;
    char *path; /* of the file */
    char *task; /* of the session, or NULL */
} SessionFile;

/* These return arrays of SessionFile. */

/* The rows of the earlier imports of the file's path. */
GArray *session_files_of_path(Workspace *workspace, const ImportedFile *file);
/* The rows that have this identity and these very events, from any file. `participant` and
 * `name` are the identity's. */
GArray *session_files_with_events(Workspace *workspace, const char *identity,
                                  const char *participant, const char *name, uint64_t digest);
/* The rows of the pieces into which the session with this identity was split, in order of time. */
GArray *session_files_of_pieces(Workspace *workspace, const char *identity);

/* Hands a row, with its events and pages, to a new import that read the same events. */
void session_file_reassign(Workspace *workspace, const SessionFile *row, int64_t file,
                           size_t ordinal);

/* One of the files that a session has events from. */
typedef struct {
    int64_t file;
    EventTotals totals; /* without the mouse's extent */
} SessionFileTotals;

/* An array of SessionFileTotals. */
GArray *session_files_totals(Workspace *workspace, int64_t session);
