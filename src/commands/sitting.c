#include "commands/sitting.h"

#include "commands/call.h"

enum { MOST_ATTEMPTS = 10, PAUSE_US = 30000 }; /* the pause grows, to outlast a run of changes */

Sitting *sitting_new(const Invocation *launch, Front front, Shelf *shelf)
{
    Sitting *sitting = g_new(Sitting, 1);
    *sitting = (Sitting){.defaults = invocation_new(NULL),
                         .front = front,
                         .shelf = shelf ? shelf_ref(shelf) : shelf_new(),
                         .history = g_ptr_array_new_with_free_func(g_free)};
    invocation_inherit(sitting->defaults, launch);
    return sitting;
}

void sitting_free(Sitting *sitting)
{
    invocation_free(sitting->defaults);
    g_ptr_array_unref(sitting->history);
    g_clear_pointer(&sitting->workspace, workspace_close);
    g_free(sitting->opened_as);
    shelf_unref(sitting->shelf);
    g_free(sitting);
}

const char *sitting_path(const Sitting *sitting, const Invocation *invocation)
{
    const char *path = invocation_value(invocation, "workspace");
    path = path ? path : invocation_value(sitting->defaults, "workspace");
    return path ? path : DEFAULT_WORKSPACE;
}

Workspace *sitting_open(Sitting *sitting, const char *path, WorkspaceAccess access, Job *job,
                        GError **error)
{
    if (sitting->workspace && g_str_equal(sitting->opened_as, path) &&
        !workspace_is_outdated(sitting->workspace))
        return sitting->workspace;
    g_clear_pointer(&sitting->workspace, workspace_close);
    g_free(sitting->opened_as);
    sitting->opened_as = g_strdup(path);
    sitting->workspace = workspace_open(path, access, job, error);
    return sitting->workspace;
}

static Result *attempt(Sitting *sitting, const Invocation *invocation, Job *job, GError **error)
{
    Call call = {.sitting = sitting,
                 .invocation = invocation,
                 .study = {.job = job, .shelf = sitting->shelf}};
    g_autoptr(Result) result = call_perform(&call, error);
    /* A failure of the workspace is the cause of whatever the handler made of it. */
    GError *cause = NULL;
    if (call.study.workspace && !workspace_leave(call.study.workspace, &cause)) {
        g_clear_error(error);
        g_propagate_error(error, cause);
        return NULL;
    }
    return g_steal_pointer(&result);
}

/* What was finished before the card failed is stored, so another attempt goes on from there. */
static bool leave_card(Sitting *sitting, Job *job, GError **problem)
{
    shelf_empty(sitting->shelf, SLOT_ENCODER);
    shelf_empty(sitting->shelf, SLOT_SEARCH);
    if (job_device(job) != DEVICE_AUTO)
        return error_hint(problem, "finished work is kept, and --device cpu goes on from there");
    job_remark(job, "going on with the CPU: %.*s", (int)strcspn((*problem)->message, "\n"),
               (*problem)->message);
    job_set_device(job, DEVICE_CPU);
    return true;
}

Result *sitting_run(Sitting *sitting, Invocation *invocation, Job *job, GError **error)
{
    invocation_inherit(invocation, sitting->defaults);
    const char *threads = invocation_value(invocation, "threads");
    job_set_threads(job, threads ? g_ascii_strtoull(threads, NULL, 10) : 0);
    const char *device = invocation_value(invocation, "device");
    job_set_device(job, g_strcmp0(device, "cuda") == 0  ? DEVICE_CUDA
                        : g_strcmp0(device, "cpu") == 0 ? DEVICE_CPU
                                                        : DEVICE_AUTO);
    for (size_t attempts = 1;; attempts++) {
        GError *problem = NULL;
        Result *result = attempt(sitting, invocation, job, &problem);
        if (result)
            return result;
        bool again = !invocation->command->leads &&
                     (error_is(problem, ERROR_CARD)
                          ? leave_card(sitting, job, &problem)
                          : error_is(problem, ERROR_CHANGED) && attempts < MOST_ATTEMPTS);
        if (!again) {
            g_propagate_error(error, problem);
            return NULL;
        }
        g_error_free(problem);
        g_usleep(PAUSE_US * (attempts - 1));
    }
}

void sitting_remember(Sitting *sitting, const Invocation *invocation)
{
    const Command *command = invocation->command;
    if (command == &help_command || command == &history_command || command == &repl_command ||
        command == &run_command)
        return;
    /* A script runs on the workspace that it is given. */
    g_autoptr(Invocation) portable = invocation_copy(invocation);
    const Setting *workspace = invocation_setting(portable, "workspace");
    if (workspace && workspace->inherited &&
        g_strcmp0(workspace->value, invocation_value(sitting->defaults, "workspace")) == 0)
        invocation_set(portable, "workspace", NULL);
    g_ptr_array_add(sitting->history, invocation_line(portable));
}
