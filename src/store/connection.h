/* The inside of a Workspace, for the files of store/ alone. */
#pragma once

#include "store/query.h"
#include "store/write_lock.h"

#include <sqlite3.h>

struct Workspace {
    sqlite3 *db;
    char *path;
    GHashTable *statements;       /* name -> GPtrArray of the sqlite3_stmt that it consists of */
    Job *job;                     /* of the command that is running, or NULL */
    WriteLock *lock;              /* held during a write transaction */
    WriteKind write_kind;         /* what that transaction does */
    int64_t revision;             /* of the sessions that this command has seen */
    GError *failure;              /* the first one not yet reported */
    const char *read_only_reason; /* why the file cannot be written, or NULL */
    bool warned_read_only;        /* the user has been told */
    int64_t modified;             /* if it cannot: its modification time when it was opened */
    sqlite3 *original; /* the connection to such a file, once `db` is a private copy of it */
    GHashTable *original_statements;
};

enum { BUSY_TIMEOUT_MS = 30000 };

/* Takes the write lock, or moves to a private copy if the file cannot be written. */
bool connection_start_writing(Workspace *workspace, GError **error);
/* Ends whatever transaction is open, even after a failure, and gives up the lock. */
void connection_end_transaction(Workspace *workspace);
bool connection_move_to_copy(Workspace *workspace, GError **error);

/* Records SQLite's last error, unless `status` is a success. Returns whether it was. */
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
