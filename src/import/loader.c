#include "import/loader.h"

#include "import/file_load.h"
#include "import/stored_session.h"
#include "store/events.h"

#include <sys/stat.h>

enum {
    MIN_TRANSACTION_US = 300000,
    WORK_PER_COMMIT = 10, /* a transaction lasts at least this many times the last commit */
    LARGE_FILE_BYTES = 4 << 20,
};

struct Loader {
    ImportContext context;
    bool writing;      /* a transaction is open */
    bool changed;      /* and some file in it has changed the workspace */
    int64_t due_us;    /* when it should end, on the monotonic clock */
    int64_t commit_us; /* how long the last commit took */
    GError *lost;      /* why a transaction with changes was taken back, until that is reported */
};

Loader *loader_new(Workspace *workspace, const ImportOptions *options, Job *job)
{
    Loader *loader = g_new0(Loader, 1);
    loader->context = (ImportContext){
        workspace, options, job,
        .unsorted = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return loader;
}

void loader_free(Loader *loader)
{
    if (loader->writing)
        workspace_rollback(loader->context.workspace);
    g_clear_pointer(&loader->context.names, known_names_free);
    g_hash_table_unref(loader->context.unsorted);
    g_clear_error(&loader->lost);
    g_free(loader);
}

static bool start_writing(Loader *loader, GError **error)
{
    if (loader->writing)
        return true;
    bool is_first = !loader->context.names;
    if (is_first && !workspace_add_indexes(loader->context.workspace, error))
        return false;
    if (!workspace_begin(loader->context.workspace, WRITE_SESSIONS, error))
        return false;
    if (is_first)
        loader->context.names = known_names_load(loader->context.workspace);
    loader->writing = true;
    loader->changed = false;
    loader->due_us =
        g_get_monotonic_time() + MAX(MIN_TRANSACTION_US, WORK_PER_COMMIT * loader->commit_us);
    return true;
}

bool loader_load(Loader *loader, Input *input, ImportReport *report, GError **error)
{
    Workspace *workspace = loader->context.workspace;
    if (!start_writing(loader, error))
        return false;
    workspace_savepoint(workspace);
    bool changed = false;
    bool ok = load_file(&loader->context, input, report, &changed, error);
    if (ok && changed) {
        workspace_release_savepoint(workspace);
        loader->changed = true;
    } else if (!workspace_rollback_to_savepoint(workspace)) {
        loader->writing = false;
        if (loader->changed)
            fail(&loader->lost, "it was taken back with %s", input_source_path(input)->name);
    }
    const char *path = input_source_path(input)->path;
    if (ok && path)
        g_hash_table_add(loader->context.options->loaded, g_strdup(path));
    return ok;
}

static bool may_take_long(const SourcePath *source)
{
    struct stat file;
    return !source->path || (stat(source->path, &file) == 0 && file.st_size > LARGE_FILE_BYTES);
}

bool loader_is_due(const Loader *loader, const SourcePath *next)
{
    return !loader->writing || g_get_monotonic_time() >= loader->due_us ||
           (next && may_take_long(next));
}

bool loader_commit(Loader *loader, GError **error)
{
    Workspace *workspace = loader->context.workspace;
    if (loader->lost) {
        g_propagate_error(error, g_steal_pointer(&loader->lost));
        return false;
    }
    if (!loader->writing)
        return true;
    loader->writing = false;
    if (!loader->changed) {
        workspace_rollback(workspace);
        return true;
    }
    int64_t start_us = g_get_monotonic_time();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, loader->context.unsorted);
    for (void *session = NULL; g_hash_table_iter_next(&iterator, &session, NULL);)
        events_sort(workspace, *(const int64_t *)session);
    g_hash_table_remove_all(loader->context.unsorted);
    if (loader->context.has_devices)
        stored_sessions_identify_devices(workspace);
    loader->context.has_devices = false;
    bool ok = workspace_commit(workspace, error);
    loader->commit_us = g_get_monotonic_time() - start_us;
    return ok;
}
