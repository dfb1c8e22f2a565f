/* Transactions on a workspace, and its sticky failure. */
#include "store/connection.h"

#include "store/invalidation.h"

#include <errno.h>
#include <sys/stat.h>

enum { VM_STEPS_BETWEEN_CANCEL_CHECKS = 20000 };

bool connection_status(Workspace *workspace, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    if (workspace->failure)
        return false;
    if (status == SQLITE_INTERRUPT)
        return fail_as(&workspace->failure, ERROR_CANCELLED, "cancelled");
    if (status == SQLITE_NOTADB)
        return fail(&workspace->failure, "%s is not an actlex workspace", workspace->path);
    bool full = status == SQLITE_FULL || status == SQLITE_IOERR ||
                sqlite3_system_errno(workspace->db) == ENOSPC;
    fail_as(&workspace->failure, full ? ERROR_DISK_FULL : ERROR_FAILED, "%s: %s", workspace->path,
            sqlite3_errmsg(workspace->db));
    if (full)
        error_hint(&workspace->failure, "what was done before is kept; if the disk is full, free "
                                        "some space and run the command again");
    return false;
}

void connection_execute(Workspace *workspace, const char *sql)
{
    if (!workspace->failure)
        connection_status(workspace, sqlite3_exec(workspace->db, sql, NULL, NULL, NULL));
}

void connection_execute_named(Workspace *workspace, const char *name)
{
    g_autoptr(GString) sql = statement_text(name);
    connection_execute(workspace, sql->str);
}

bool workspace_check(Workspace *workspace, GError **error)
{
    if (!workspace->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&workspace->failure));
    return false;
}

static int is_cancelled(void *job)
{
    return job_cancelled(job);
}

static void set_interruptible(Workspace *workspace, bool interruptible)
{
    sqlite3_progress_handler(workspace->db, VM_STEPS_BETWEEN_CANCEL_CHECKS,
                             interruptible && workspace->job ? is_cancelled : NULL, workspace->job);
}

void connection_end_transaction(Workspace *workspace)
{
    GError *failure = g_steal_pointer(&workspace->failure);
    set_interruptible(workspace, false);
    if (!sqlite3_get_autocommit(workspace->db))
        connection_execute_named(workspace, "workspace.rollback");
    if (workspace->lock) {
        /* Checkpoint the write-ahead log, unless that means waiting for a reader. */
        sqlite3_busy_timeout(workspace->db, 0);
        sqlite3_wal_checkpoint_v2(workspace->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
        sqlite3_busy_timeout(workspace->db, BUSY_TIMEOUT_MS);
    }
    if (workspace->lock || workspace->original)
        connection_execute_named(workspace, "workspace.forbid_writing");
    g_clear_pointer(&workspace->lock, write_lock_release);
    if (failure) {
        g_clear_error(&workspace->failure);
        workspace->failure = failure;
    }
}

static void start_reading(Workspace *workspace)
{
    query_run(workspace, "workspace.begin_reading", NO_VALUES);
    workspace->revision = query_number(workspace, "workspace.revision", NO_VALUES);
    set_interruptible(workspace, true);
}

bool connection_start_writing(Workspace *workspace, GError **error)
{
    connection_end_transaction(workspace);
    if (!workspace->read_only_reason) {
        workspace->lock = write_lock_acquire(workspace->path, workspace->job, error);
        if (!workspace->lock)
            return false;
    } else if (!workspace->original && !connection_move_to_copy(workspace, error)) {
        return false;
    }
    connection_execute_named(workspace, "workspace.allow_writing");
    return true;
}

void workspace_enter(Workspace *workspace, Job *job)
{
    workspace->job = job;
    start_reading(workspace);
}

bool workspace_leave(Workspace *workspace, GError **error)
{
    connection_end_transaction(workspace);
    workspace->job = NULL;
    return workspace_check(workspace, error);
}

static void expect_revision(Workspace *workspace, int64_t expected, int64_t found)
{
    if (found != expected && !workspace->failure)
        fail_as(&workspace->failure, ERROR_CHANGED,
                "another program keeps changing the sessions in %s", workspace->path);
}

bool workspace_check_writable(Workspace *workspace, GError **error)
{
    if (!workspace->read_only_reason)
        return true;
    /* A user who sees the error may fix its cause, so the next command must reopen the file. */
    if (error)
        workspace->modified = 0;
    return fail(error, "%s cannot be changed: %s", workspace->path, workspace->read_only_reason);
}

bool workspace_add_indexes(Workspace *workspace, GError **error)
{
    if (workspace->read_only_reason ||
        !query_number(workspace, "workspace.lacks_indexes", NO_VALUES))
        return true;
    if (!connection_start_writing(workspace, error))
        return false;
    set_interruptible(workspace, true);
    connection_execute_named(workspace, "workspace.add_indexes");
    connection_end_transaction(workspace);
    query_run(workspace, "workspace.begin_reading", NO_VALUES);
    return workspace_check(workspace, error);
}

bool workspace_begin(Workspace *workspace, WriteKind kind, GError **error)
{
    if (kind != WRITE_DERIVED && kind != WRITE_DRY_RUN &&
        !workspace_check_writable(workspace, error))
        return false;
    if (kind != WRITE_SESSIONS && kind != WRITE_DERIVED && !workspace_add_indexes(workspace, error))
        return false;
    if (!workspace_check(workspace, error) || !connection_start_writing(workspace, error))
        return false;
    if (kind == WRITE_DERIVED && workspace->read_only_reason && !workspace->warned_read_only) {
        job_note(workspace->job, "the results are not kept in the workspace: %s",
                 workspace->read_only_reason);
        workspace->warned_read_only = true;
    }
    if ((kind == WRITE_SEEN_SESSIONS || kind == WRITE_DRY_RUN) && !workspace->original)
        connection_execute_named(workspace, "workspace.enlarge_cache");
    workspace->write_kind = kind;
    query_run(workspace, "workspace.begin_writing", NO_VALUES);
    if (kind != WRITE_SESSIONS)
        expect_revision(workspace, workspace->revision,
                        query_number(workspace, "workspace.revision", NO_VALUES));
    set_interruptible(workspace, true);
    if (workspace_check(workspace, error))
        return true;
    workspace_rollback(workspace);
    return false;
}

bool workspace_commit(Workspace *workspace, GError **error)
{
    set_interruptible(workspace, false);
    if (workspace->write_kind == WRITE_DRY_RUN) {
        workspace_rollback(workspace);
        return workspace_check(workspace, error);
    }
    if (workspace->write_kind != WRITE_DERIVED)
        invalidate_workspace(workspace);
    query_run(workspace, "workspace.commit", NO_VALUES);
    bool committed = workspace_check(workspace, error);
    int64_t seen = workspace->revision;
    workspace_rollback(workspace);
    if (committed && workspace->write_kind == WRITE_DERIVED) {
        expect_revision(workspace, seen, workspace->revision);
        return workspace_check(workspace, error);
    }
    return committed;
}

void workspace_rollback(Workspace *workspace)
{
    connection_end_transaction(workspace);
    start_reading(workspace);
}

void workspace_savepoint(Workspace *workspace)
{
    query_run(workspace, "workspace.savepoint", NO_VALUES);
}

void workspace_release_savepoint(Workspace *workspace)
{
    query_run(workspace, "workspace.release", NO_VALUES);
}

bool workspace_rollback_to_savepoint(Workspace *workspace)
{
    set_interruptible(workspace, false);
    query_run(workspace, "workspace.rollback_to_savepoint", NO_VALUES);
    set_interruptible(workspace, true);
    if (workspace_check(workspace, NULL))
        return true;
    workspace_rollback(workspace);
    return false;
}

const char *workspace_path(const Workspace *workspace)
{
    return workspace->path;
}

int64_t workspace_revision(const Workspace *workspace)
{
    return workspace->revision;
}

const char *workspace_library_version(void)
{
    return sqlite3_libversion();
}

static bool same_file(const struct stat *file, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool workspace_check_overwrite(Workspace *workspace, const char *path, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return true;
    static const char *const suffixes[] = {"", "-wal", "-shm", "-journal", "-lock"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *own = g_strconcat(workspace->path, suffixes[i], NULL);
        if (same_file(&file, own))
            return fail(error, "%s is the workspace; choose another name", path);
    }
    enum { DISK_FILE };
    g_auto(Query) query = query_start(workspace, "workspace.origins", NO_VALUES);
    while (query_next(&query))
        if (same_file(&file, query_text(&query, DISK_FILE)))
            return fail(error, "%s is a log that was imported; choose another name", path);
    return workspace_check(workspace, error);
}

int64_t workspace_cache_token(Workspace *workspace)
{
    return query_number(workspace, "setting.get", VALUES(value_text("stamp")));
}

int64_t workspace_setting(Workspace *workspace, const char *key)
{
    return query_number(workspace, "setting.get", VALUES(value_text(key)));
}

void workspace_set_setting(Workspace *workspace, const char *key, int64_t value)
{
    query_run(workspace, "setting.put", VALUES(value_text(key), value_int(value)));
}

char *workspace_journal_mode(Workspace *workspace)
{
    return query_string(workspace, "workspace.journal_mode", NO_VALUES);
}
