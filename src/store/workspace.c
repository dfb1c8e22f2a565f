#include "store/connection.h"

#include "base/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    APPLICATION_ID = 0x41634c78, /* "AcLx" */
    BUSY_TIMEOUT_MS = 30000,
};

#define MIGRATIONS "queries/migrations/"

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
    fail(&workspace->failure, "%s: %s", workspace->path, sqlite3_errmsg(workspace->db));
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        error_hint(
            &workspace->failure,
            "what was done before is kept; see that the disk has room, and run the command again");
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
    sqlite3_progress_handler(workspace->db, 20000,
                             interruptible && workspace->job ? is_cancelled : NULL, workspace->job);
}

/* Ends whatever transaction is open, even after a failure, and gives up the lock. */
static void end_transaction(Workspace *workspace)
{
    GError *failure = g_steal_pointer(&workspace->failure);
    set_interruptible(workspace, false);
    if (!sqlite3_get_autocommit(workspace->db))
        connection_execute_named(workspace, "workspace.rollback");
    if (workspace->lock) {
        /* Leave all the data in the main file, unless that means waiting for a reader. */
        sqlite3_busy_timeout(workspace->db, 0);
        sqlite3_wal_checkpoint_v2(workspace->db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
        sqlite3_busy_timeout(workspace->db, BUSY_TIMEOUT_MS);
        connection_execute_named(workspace, "workspace.forbid_writing");
        g_clear_pointer(&workspace->lock, write_lock_release);
    }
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

static bool start_writing(Workspace *workspace, GError **error)
{
    end_transaction(workspace);
    workspace->lock = write_lock_take(workspace->path, workspace->job, error);
    if (!workspace->lock)
        return false;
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
    end_transaction(workspace);
    workspace->job = NULL;
    return workspace_check(workspace, error);
}

static void expect_revision(Workspace *workspace, int64_t expected, int64_t found)
{
    if (found != expected && !workspace->failure)
        fail_as(&workspace->failure, ERROR_CHANGED,
                "another program keeps changing the sessions in %s", workspace->path);
}

bool workspace_begin(Workspace *workspace, WriteKind kind, GError **error)
{
    if (!workspace_check(workspace, error) || !start_writing(workspace, error))
        return false;
    workspace->writing = kind;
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
    if (workspace->writing != WRITE_DERIVED)
        query_run(workspace, "workspace.sessions_changed", NO_VALUES);
    query_run(workspace, "workspace.commit", NO_VALUES);
    bool committed = workspace_check(workspace, error);
    int64_t seen = workspace->revision;
    workspace_rollback(workspace);
    if (committed && workspace->writing == WRITE_DERIVED) {
        expect_revision(workspace, seen, workspace->revision);
        return workspace_check(workspace, error);
    }
    return committed;
}

void workspace_rollback(Workspace *workspace)
{
    end_transaction(workspace);
    start_reading(workspace);
}

int workspace_format_version(void)
{
    int version = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        version += g_str_has_prefix(file->path, MIGRATIONS);
    return version;
}

/* The format version of the file: 0 if it is empty. Sets the failure if it is not ours. */
static int64_t identify(Workspace *workspace)
{
    int64_t version = 0;
    g_auto(Query) query = query_start(workspace, "workspace.identify", NO_VALUES);
    if (query_next(&query)) {
        version = query_int(&query, 1);
        bool empty = query_int(&query, 0) == 0 && version == 0 && query_int(&query, 2) == 0;
        if (!empty && query_int(&query, 0) != APPLICATION_ID)
            fail(&workspace->failure, "%s is not an actlex workspace", workspace->path);
        else if (version > workspace_format_version())
            fail(&workspace->failure,
                 "%s was written by a newer actlex (format %d; this one reads up to %d)",
                 workspace->path, (int)version, workspace_format_version());
    }
    return version;
}

/* WAL needs shared memory, which these file systems cannot give. */
static bool on_network(const char *path)
{
    static const uint32_t kinds[] = {
        0x6969,     /* NFS */
        0x517b,     /* SMB */
        0xfe534d42, /* SMB2 */
        0xff534d42, /* CIFS */
        0x5346414f, /* AFS */
        0x65735546, /* FUSE, such as sshfs */
        0x01021997, /* 9P, as under WSL */
        0x00c36400, /* Ceph */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
    };
    struct statfs system;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && statfs(path, &system) == 0; i++)
        if ((uint32_t)system.f_type == kinds[i])
            return true;
    return false;
}

static bool journal_suits_folder(Workspace *workspace)
{
    g_auto(Query) query = query_start(workspace, "workspace.journal_mode", NO_VALUES);
    return !query_next(&query) || !g_str_equal(query_text(&query, 0), "wal") ||
           !on_network(workspace->path);
}

static bool migrate(Workspace *workspace, GError **error)
{
    if (!start_writing(workspace, error))
        return false;
    connection_execute_named(workspace, on_network(workspace->path) ? "workspace.use_journal"
                                                                    : "workspace.use_wal");
    query_run(workspace, "workspace.begin_writing", NO_VALUES);
    int64_t reached = identify(workspace); /* again, now that nobody else can write */
    int version = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, MIGRATIONS) && ++version > reached)
            connection_execute(workspace, file->data);
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, version);
    connection_execute(workspace, stamp);
    query_run(workspace, "workspace.commit", NO_VALUES);
    end_transaction(workspace);
    return workspace_check(workspace, error);
}

static bool find_or_create(const char *path, WorkspaceAccess access, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error, "%s is not an actlex workspace", path);
    if (access == WORKSPACE_EXISTING) {
        fail_as(error, ERROR_NO_DATA, "there is no workspace %s yet", path);
        return error_hint(
            error,
            "`import PATH` starts one, -w FILE names another, and `actlex demo` shows a sample");
    }
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return errno == EEXIST ||
               fail(error, "%s: cannot create the workspace: %s", path, g_strerror(errno));
    close(descriptor);
    return true;
}

static void workspace_free(Workspace *workspace)
{
    g_hash_table_unref(workspace->statements);
    sqlite3_close(workspace->db);
    g_clear_error(&workspace->failure);
    g_free(workspace->path);
    g_free(workspace);
}

Workspace *workspace_open(const char *path, WorkspaceAccess access, Job *job, GError **error)
{
    if (!find_or_create(path, access, error))
        return NULL;
    /* One name for one file, so that all programs agree on its lock. */
    char *real = realpath(path, NULL);
    Workspace *workspace = g_new0(Workspace, 1);
    workspace->path = real ? g_strdup(real) : g_canonicalize_filename(path, NULL);
    free(real);
    workspace->statements =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    workspace->job = job;
    connection_status(workspace,
                      sqlite3_open_v2(workspace->path, &workspace->db,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL));
    if (!workspace->failure) {
        sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        /* Or a misspelt "column" would be a string, and match every session. */
        sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
        sqlite3_busy_timeout(workspace->db, BUSY_TIMEOUT_MS);
        connection_add_functions(workspace->db);
    }
    connection_execute_named(workspace, "workspace.connect");
    bool current =
        identify(workspace) == workspace_format_version() && journal_suits_folder(workspace);
    if (!workspace_check(workspace, error) || (!current && !migrate(workspace, error))) {
        workspace_free(workspace);
        return NULL;
    }
    workspace->job = NULL;
    return workspace;
}

void workspace_close(Workspace *workspace)
{
    /* The last connection folds the WAL into the file and removes it, which is a write. */
    g_autoptr(WriteLock) lock = write_lock_take(workspace->path, NULL, NULL);
    sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, lock == NULL, NULL);
    workspace_free(workspace);
}

const char *workspace_path(const Workspace *workspace)
{
    return workspace->path;
}

bool workspace_has_moved(const Workspace *workspace)
{
    int moved = 0;
    sqlite3_file_control(workspace->db, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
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

bool workspace_may_overwrite(Workspace *workspace, const char *path, GError **error)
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
    g_auto(Query) query = query_start(workspace, "workspace.origins", NO_VALUES);
    while (query_next(&query))
        if (same_file(&file, query_text(&query, 0)))
            return fail(error, "%s is a log that was imported; choose another name", path);
    return workspace_check(workspace, error);
}

int64_t workspace_stamp(Workspace *workspace)
{
    return query_number(workspace, "setting.get", VALUES(value_text("stamp")));
}
