/* SQLite's check of the whole file. It is one step of one statement, in which the progress handler
 * is not called, so a second thread watches it. workspace.h declares the function. */
#include "store/connection.h"

#include <sys/stat.h>

enum { PASSES = 2 /* over the file: its b-trees, and then its rows */, TICK_US = 50000 };

typedef struct {
    Workspace *workspace;
    GAsyncQueue *finished; /* gets an item when the check ends */
} CheckWatcher;

/* By this process so far; 0 if the system does not say. */
static uint64_t bytes_read(void)
{
    g_autofree char *counts = NULL;
    if (!g_file_get_contents("/proc/self/io", &counts, NULL, NULL) ||
        !g_str_has_prefix(counts, "rchar:"))
        return 0;
    return g_ascii_strtoull(counts + strlen("rchar:"), NULL, 10);
}

static void *watch_check(void *data)
{
    const CheckWatcher *watcher = data;
    Job *job = watcher->workspace->job;
    uint64_t seen = bytes_read();
    while (!g_async_queue_timeout_pop(watcher->finished, TICK_US)) {
        uint64_t now = bytes_read();
        job_advance(job, MAX(now, seen) - seen);
        seen = MAX(now, seen);
        if (job_cancelled(job))
            sqlite3_interrupt(watcher->workspace->db);
    }
    return NULL;
}

char *workspace_quick_check(Workspace *workspace)
{
    struct stat file;
    bool has_size = stat(workspace->path, &file) == 0 && bytes_read() > 0;
    job_begin_stage(workspace->job, has_size ? PASSES * (uint64_t)file.st_size : 0,
                    "checking the workspace");
    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    CheckWatcher watcher = {workspace, finished};
    GThread *thread = g_thread_new("check", watch_check, &watcher);
    char *verdict = query_string(workspace, "workspace.check", NO_VALUES);
    g_async_queue_push(finished, &watcher);
    g_thread_join(thread);
    if (!workspace->failure) /* an interrupted check finds faults that are not there */
        job_check(workspace->job, &workspace->failure);
    return verdict;
}
