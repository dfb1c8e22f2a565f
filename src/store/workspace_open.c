/* Opens, migrates and closes a workspace.
 *
 * A workspace that cannot be written (its folder is read-only, or the disk is full) is opened for
 * reading. If it then needs a migration, or a command has results to cache, the connection moves to
 * a private copy that lasts until the workspace is closed. */
#include "store/connection.h"

#include "util/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x41634c78 /* "AcLx" */, BACKUP_PAGES_PER_STEP = 1024 };

#define MIGRATIONS "queries/migrations/"

int workspace_format_version(void)
{
    int version = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        version += g_str_has_prefix(file->path, MIGRATIONS);
    return version;
}

/* The format version of the file: 0 if the file is empty. Sets the workspace's failure if the
 * file is another program's database, or of a newer format. */
static int64_t identify(Workspace *workspace)
{
    enum { APPLICATION, FORMAT_VERSION, TABLES };
    g_auto(Query) row = query_start(workspace, "workspace.identify", NO_VALUES);
    if (!query_next(&row))
        return 0;
    int64_t application = query_int(&row, APPLICATION);
    int64_t version = query_int(&row, FORMAT_VERSION);
    bool empty = application == 0 && version == 0 && query_int(&row, TABLES) == 0;
    if (!empty && application != APPLICATION_ID)
        fail(&workspace->failure, "%s is not an actlex workspace", workspace->path);
    else if (version > workspace_format_version())
        fail(&workspace->failure,
             "%s was written by a newer actlex (format %d; this one reads up to %d)",
             workspace->path, (int)version, workspace_format_version());
    return version;
}

/* SQLite's write-ahead log (WAL) needs shared memory, which network file systems cannot give. */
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
    g_autofree char *mode = workspace_journal_mode(workspace);
    return g_strcmp0(mode, "wal") != 0 || !on_network(workspace->path);
}

static bool migrate(Workspace *workspace, GError **error)
{
    if (!connection_start_writing(workspace, error))
        return false;
    if (!workspace->original)
        connection_execute_named(workspace, on_network(workspace->path) ? "workspace.use_journal"
                                                                        : "workspace.use_wal");
    connection_execute_named(workspace, "workspace.ignore_foreign_keys");
    query_run(workspace, "workspace.begin_writing", NO_VALUES);
    int64_t reached = identify(workspace); /* again, now that nobody else can write */
    if (reached == 0)
        connection_execute(workspace, embedded_file("queries/schema.sql")->data);
    int version = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, MIGRATIONS) && ++version > reached && reached > 0)
            connection_execute(workspace, file->data);
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, version);
    connection_execute(workspace, stamp);
    query_run(workspace, "workspace.commit", NO_VALUES);
    connection_end_transaction(workspace);
    connection_execute_named(workspace, "workspace.connect");
    return workspace_check(workspace, error);
}

static bool find_or_create(const char *path, WorkspaceAccess access, GError **error)
{
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISREG(file.st_mode) || fail(error, "%s is not an actlex workspace", path);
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

static GHashTable *statements_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static void disconnect(Workspace *workspace)
{
    g_hash_table_remove_all(workspace->statements);
    g_clear_pointer(&workspace->db, sqlite3_close);
}

static void connect_to(Workspace *workspace, const char *name, int flags)
{
    if (!connection_status(
            workspace, sqlite3_open_v2(name, &workspace->db, flags | SQLITE_OPEN_NOMUTEX, NULL)))
        return;
    sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* Otherwise a misspelt "column" in --where would be a string, and match every session. */
    sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_busy_timeout(workspace->db, BUSY_TIMEOUT_MS);
    workspace->has_mark_matches = false;
    connection_add_functions(workspace->db);
    connection_add_event_table(workspace);
}

/* Only after any migration, which must see the workspace's own views. */
static void add_temporary_views(Workspace *workspace)
{
    connection_execute_named(workspace, "workspace.allow_writing");
    connection_execute_named(workspace, "stored_events.add_views");
    connection_execute_named(workspace, "workspace.forbid_writing");
    workspace->has_temporary_views = true;
}

bool connection_move_to_copy(Workspace *workspace, GError **error)
{
    sqlite3 *original = workspace->db;
    /* Queries may still be open on the original connection, so its statements are kept. */
    workspace->original = original;
    workspace->original_statements = workspace->statements;
    workspace->statements = statements_new();
    connect_to(workspace, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    connection_execute_named(workspace, "workspace.keep_in_memory");
    sqlite3_backup *backup = sqlite3_backup_init(workspace->db, "main", original, "main");
    int status = backup ? sqlite3_backup_step(backup, 0) : SQLITE_ERROR;
    if (workspace->job && backup)
        job_begin_stage(workspace->job, (uint64_t)sqlite3_backup_pagecount(backup),
                        "copying the workspace, which cannot be written");
    while (status == SQLITE_OK) {
        status = sqlite3_backup_step(backup, BACKUP_PAGES_PER_STEP);
        if (workspace->job)
            job_advance(workspace->job, BACKUP_PAGES_PER_STEP);
        if (workspace->job && job_cancelled(workspace->job))
            status = SQLITE_INTERRUPT;
    }
    sqlite3_backup_finish(backup);
    connection_status(workspace, status);
    connection_execute_named(workspace, "workspace.connect");
    if (workspace->has_temporary_views)
        add_temporary_views(workspace);
    if (workspace_check(workspace, error))
        return true;
    disconnect(workspace);
    g_hash_table_unref(workspace->statements);
    workspace->db = g_steal_pointer(&workspace->original);
    workspace->statements = g_steal_pointer(&workspace->original_statements);
    return false;
}

static void connect_for_reading(Workspace *workspace, const char *parameters, const char *setup)
{
    disconnect(workspace);
    g_clear_error(&workspace->failure);
    g_autofree char *file = g_filename_to_uri(workspace->path, NULL, NULL);
    g_autofree char *uri = g_strconcat(file, "?", parameters, NULL);
    connect_to(workspace, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    if (setup)
        connection_execute_named(workspace, setup);
    connection_execute_named(workspace, "workspace.connect");
    identify(workspace);
}

/* Changes whenever the file or its WAL does. */
static int64_t modification_time(const char *path)
{
    g_autofree char *wal = g_strconcat(path, "-wal", NULL);
    struct stat file = {0};
    struct stat log = {0};
    (void)stat(path, &file);
    (void)stat(wal, &log);
    return (file.st_mtim.tv_sec + log.st_mtim.tv_sec) * G_USEC_PER_SEC +
           file.st_mtim.tv_nsec / 1000 + log.st_mtim.tv_nsec / 1000;
}

static bool has_sidecar_file(const char *path, const char *suffix)
{
    g_autofree char *beside = g_strconcat(path, suffix, NULL);
    struct stat file;
    return stat(beside, &file) == 0 && file.st_size > 0;
}

/* A reader of a WAL database normally creates FILE-wal and FILE-shm. That is impossible in a
 * read-only folder or on a full disk, so the file is opened in one of three other ways. */
static bool open_unwritable(Workspace *workspace, const char *reason, GError **error)
{
    workspace->read_only_reason = reason;
    if (!has_sidecar_file(workspace->path, "-wal") &&
        !has_sidecar_file(workspace->path, "-journal")) {
        connect_for_reading(workspace, "immutable=1", NULL);
    } else {
        connect_for_reading(workspace, "mode=ro", NULL); /* works beside a running writer */
        if (workspace->failure) /* the WAL was left by a crash, or copied with the file */
            connect_for_reading(workspace, "vfs=unix-none", "workspace.read_without_locks");
    }
    workspace->modified = modification_time(workspace->path);
    bool current = identify(workspace) == workspace_format_version();
    return workspace_check(workspace, error) && (current || migrate(workspace, error));
}

static bool open_writable(Workspace *workspace, GError **error)
{
    connect_to(workspace, workspace->path, SQLITE_OPEN_READWRITE);
    connection_execute_named(workspace, "workspace.connect");
    bool current =
        identify(workspace) == workspace_format_version() && journal_suits_folder(workspace);
    return workspace_check(workspace, error) && (current || migrate(workspace, error));
}

static bool open_file(Workspace *workspace, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(workspace->path);
    if (access(folder, W_OK) != 0)
        return open_unwritable(workspace, "its folder is read-only", error);
    if (access(workspace->path, W_OK) != 0)
        return open_unwritable(workspace, "the file is read-only", error);
    g_autoptr(GError) problem = NULL;
    if (open_writable(workspace, &problem))
        return true;
    if (error_is(problem, ERROR_DISK_FULL))
        return open_unwritable(workspace, "its disk is full", error);
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static void workspace_free(Workspace *workspace)
{
    disconnect(workspace);
    g_hash_table_unref(workspace->statements);
    g_clear_pointer(&workspace->original_statements, g_hash_table_unref);
    sqlite3_close(workspace->original);
    g_clear_error(&workspace->failure);
    g_free(workspace->path);
    g_free(workspace);
}

/* SQLite's defaults are slow for a transaction of many small statements, such as one a session. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    /* It would take a lock around every allocation, to count its memory. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* Each temporary table of a statement would allocate twenty pages at once, and free them. */
    sqlite3_config(SQLITE_CONFIG_PAGECACHE, NULL, 0, 0);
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
    workspace->statements = statements_new();
    workspace->job = job;
    bool opened = open_file(workspace, error);
    if (opened)
        add_temporary_views(workspace);
    if (!opened || !workspace_check(workspace, error)) {
        workspace_free(workspace);
        return NULL;
    }
    workspace->job = NULL;
    return workspace;
}

void workspace_close(Workspace *workspace)
{
    /* The last connection folds the WAL into the file and removes it, which is a write. */
    g_autoptr(WriteLock) lock =
        workspace->read_only_reason ? NULL : write_lock_acquire(workspace->path, NULL, NULL);
    sqlite3_db_config(workspace->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, lock == NULL, NULL);
    workspace_free(workspace);
}

bool workspace_is_outdated(const Workspace *workspace)
{
    if (workspace->read_only_reason)
        return workspace->modified != modification_time(workspace->path);
    int moved = 0;
    sqlite3_file_control(workspace->db, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}
