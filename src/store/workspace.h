/* A connection to a workspace, used by one thread at a time.
 *
 * The order of calls is: open; then, for each command, enter, any number of queries and write
 * transactions, leave; close. Between enter and leave, reads see one state of the sessions.
 *
 * A connection is read-only except between workspace_begin() and its commit or rollback, when
 * it holds the lock that makes it the only writer and checkpointer in any process.
 *
 * Failures stick, as they do on a FILE: after one, queries do nothing and return no rows until
 * workspace_check(), a commit or workspace_leave() reports it. */
#pragma once

#include "util/job.h"

typedef struct Workspace Workspace;

typedef enum {
    WORKSPACE_EXISTING,
    WORKSPACE_CREATE, /* made if it is missing */
} WorkspaceAccess;

typedef enum {
    WRITE_SESSIONS,      /* changes the sessions; the commit invalidates derived data */
    WRITE_SEEN_SESSIONS, /* the same, but ERROR_CHANGED if they are not as this command saw them */
    WRITE_DERIVED, /* stores what was computed; ERROR_CHANGED if the sessions changed meanwhile */
    WRITE_DRY_RUN, /* as WRITE_SEEN_SESSIONS, but the commit takes everything back */
} WriteKind;

/* Opens a workspace, and migrates one of an older format. Any other file is refused and left
 * untouched. The caller closes the result. */
Workspace *workspace_open(const char *path, WorkspaceAccess access, Job *job, GError **error);
void workspace_close(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_close)

/* Cancelling `job` interrupts any statement until workspace_leave(). */
void workspace_enter(Workspace *workspace, Job *job);
bool workspace_leave(Workspace *workspace, GError **error);
/* Reports the sticky failure, if there is one, and clears it. */
bool workspace_check(Workspace *workspace, GError **error);

/* Fails, with the reason, in a read-only folder or on a full disk. A WRITE_DERIVED transaction
 * still works there, but on a private copy that lasts only until the workspace is closed. */
bool workspace_check_writable(Workspace *workspace, GError **error);
/* Starts a write transaction, waiting for any other writer. */
bool workspace_begin(Workspace *workspace, WriteKind kind, GError **error);
/* Makes the indexes that changes to existing sessions need, if they are missing, in a transaction
 * of its own. workspace_begin() does so itself, but for WRITE_SESSIONS and WRITE_DERIVED. */
bool workspace_add_indexes(Workspace *workspace, GError **error);
/* Rolls back instead, and says why, if any statement since workspace_begin() failed. */
bool workspace_commit(Workspace *workspace, GError **error);
void workspace_rollback(Workspace *workspace);

/* A savepoint lets a part of a write transaction be taken back. They do not nest. */
void workspace_savepoint(Workspace *workspace);
void workspace_release_savepoint(Workspace *workspace);
/* Call this once any failure has been reported. Returns false if that failure has taken back the
 * whole transaction, as a full disk or a cancellation can; the transaction has then ended. */
bool workspace_rollback_to_savepoint(Workspace *workspace);

const char *workspace_path(const Workspace *workspace);
/* Whether the workspace must be opened again: its file has been deleted or renamed, or the file
 * is read-only and another program has changed it. */
bool workspace_is_outdated(const Workspace *workspace);
/* A counter that goes up whenever the sessions change, as of the last enter or commit. */
int64_t workspace_revision(const Workspace *workspace);
/* A random number that is new whenever the sessions or their summaries change, for the keys of
 * cached objects. */
int64_t workspace_cache_token(Workspace *workspace);
int workspace_format_version(void);
const char *workspace_library_version(void);

/* Fails if writing to `path` would destroy the workspace or a file that was imported. */
bool workspace_check_overwrite(Workspace *workspace, const char *path, GError **error);

/* A number kept under a key, such as the user's last choice of something; 0 if there is none. */
int64_t workspace_setting(Workspace *workspace, const char *key);
/* Inside a write transaction. */
void workspace_set_setting(Workspace *workspace, const char *key, int64_t value);

/* SQLite's journal mode, and the result of its quick check of the file. The caller frees both. */
char *workspace_journal_mode(Workspace *workspace);
char *workspace_quick_check(Workspace *workspace);
