/* The inside of a Workspace, for the files of store/ alone. */
#pragma once

#include "store/query.h"
#include "store/write_lock.h"

#include <sqlite3.h>

struct Workspace {
    sqlite3 *db;
    char *path;               /* absolute, with links resolved */
    GHashTable *statements;   /* name -> GPtrArray of the sqlite3_stmt that the name stands for */
    Job *job;                 /* of the command that is running, or NULL */
    WriteLock *lock;          /* held during a write transaction */
    WriteKind write_kind;     /* of that transaction */
    int64_t revision;         /* of the sessions that this command has seen */
    GError *failure;          /* the first failure not yet reported */
    bool has_temporary_views; /* those over stored_events */
    bool has_mark_matches;    /* the SQL function is registered */
    bool is_running_user_sql; /* `stored_events` then advances the job for each session it reads */
    /* The rest is for a file that cannot be written. */
    const char *read_only_reason; /* NULL if the file can be written */
    bool warned_read_only;        /* the user has been told that results are not kept */
    int64_t modified;             /* the file's modification time when it was opened */
    sqlite3 *original;            /* the connection to the file, once `db` is a private copy */
    GHashTable *original_statements;
};

enum { BUSY_TIMEOUT_MS = 30000 };

/* Takes the write lock, or moves to a private copy if the file cannot be written. */
bool connection_start_writing(Workspace *workspace, GError **error);
/* Ends whatever transaction is open, even after a failure, and gives up the lock. */
void connection_end_transaction(Workspace *workspace);
/* Copies a read-only workspace into a temporary database, and makes that copy `db`. */
bool connection_move_to_copy(Workspace *workspace, GError **error);

/* Makes SQLite's last error the workspace's failure, unless `status` is a success. Returns true
 * for a success. */
bool connection_status(Workspace *workspace, int status);
/* Runs SQL text that returns nothing of interest. */
void connection_execute(Workspace *workspace, const char *sql);
/* The same for a named statement that must not be kept prepared, such as a PRAGMA. */
void connection_execute_named(Workspace *workspace, const char *name);
/* The text of a statement in queries/statements. The caller frees it. */
GString *statement_text(const char *name);
/* Prepares one statement from a user's text, which may only read. */
sqlite3_stmt *connection_prepare_read_only(Workspace *workspace, const char *sql, GError **error);
/* Adds REGEXP and sha256() to a connection. */
void connection_add_functions(sqlite3 *db);
/* FTS5's interface for extensions; NULL on a failure. */
fts5_api *connection_fts5(Workspace *workspace);
/* Adds mark_matches() of highlight.c, unless the connection has it. */
void connection_add_mark_matches(Workspace *workspace);

/* Adds the virtual table `stored_events`, which has a row for each event. */
void connection_add_event_table(Workspace *workspace);
