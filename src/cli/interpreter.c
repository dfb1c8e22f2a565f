#include "cli/interpreter.h"

#include "cli/context.h"

enum { MAX_ATTEMPTS = 10, PAUSE_US = 30000 }; /* the pause grows with each attempt */

Interpreter *interpreter_new(const CommandTable *commands, const Invocation *launch,
                             Frontend frontend, ObjectCache *cache)
{
    Interpreter *interpreter = g_new(Interpreter, 1);
    *interpreter = (Interpreter){.commands = commands,
                                 .defaults = invocation_new(NULL),
                                 .frontend = frontend,
                                 .cache = cache ? object_cache_ref(cache) : object_cache_new(),
                                 .history = g_ptr_array_new_with_free_func(g_free)};
    invocation_inherit(interpreter->defaults, launch);
    return interpreter;
}

void interpreter_free(Interpreter *interpreter)
{
    invocation_free(interpreter->defaults);
    interpreter_set_segment(interpreter, NULL, NULL);
    g_ptr_array_unref(interpreter->history);
    g_clear_pointer(&interpreter->workspace, workspace_close);
    g_free(interpreter->workspace_path);
    object_cache_unref(interpreter->cache);
    g_free(interpreter);
}

const char *interpreter_workspace_path(const Interpreter *interpreter, const Invocation *invocation)
{
    const char *path = invocation_value(invocation, "workspace");
    path = path ? path : invocation_value(interpreter->defaults, "workspace");
    return path ? path : DEFAULT_WORKSPACE;
}

Workspace *interpreter_open_workspace(Interpreter *interpreter, const char *path,
                                      WorkspaceAccess access, Job *job, GError **error)
{
    if (interpreter->workspace && g_str_equal(interpreter->workspace_path, path) &&
        !workspace_is_outdated(interpreter->workspace))
        return interpreter->workspace;
    g_clear_pointer(&interpreter->workspace, workspace_close);
    g_free(interpreter->workspace_path);
    interpreter->workspace_path = g_strdup(path);
    interpreter->workspace = workspace_open(path, access, job, error);
    return interpreter->workspace;
}

void interpreter_poll_workspace(Interpreter *interpreter, const Invocation *invocation, Job *job,
                                WorkspaceFacts *facts)
{
    Workspace *workspace =
        interpreter_open_workspace(interpreter, interpreter_workspace_path(interpreter, invocation),
                                   WORKSPACE_EXISTING, job, NULL);
    if (!workspace) {
        *facts = (WorkspaceFacts){0};
        return;
    }
    workspace_enter(workspace, job);
    int64_t token = workspace_cache_token(workspace);
    if (token != facts->token || facts->contents == 0)
        *facts = (WorkspaceFacts){token, workspace_has_simulated(workspace),
                                  workspace_contents(workspace)};
    workspace_leave(workspace, NULL);
}

const GPtrArray *interpreter_segment(const Interpreter *interpreter, const Invocation *invocation)
{
    const char *path = interpreter_workspace_path(interpreter, invocation);
    return g_strcmp0(interpreter->segment_path, path) == 0 ? interpreter->segment : NULL;
}

void interpreter_set_segment(Interpreter *interpreter, GPtrArray *terms, const char *path)
{
    g_autoptr(GPtrArray) earlier = interpreter->segment;
    g_autofree char *earlier_path = interpreter->segment_path;
    interpreter->segment = terms ? g_ptr_array_ref(terms) : NULL;
    interpreter->segment_path = g_strdup(path);
}

int64_t interpreter_revision(const Interpreter *interpreter)
{
    return interpreter->workspace ? workspace_revision(interpreter->workspace) : NO_REVISION;
}

static Result *run_once(Interpreter *interpreter, const Invocation *invocation, Job *job,
                        GError **error)
{
    g_autoptr(Invocation) joined = invocation_copy(invocation);
    invocation_join_condition(joined, interpreter_segment(interpreter, invocation));
    CommandContext context = {.interpreter = interpreter,
                              .invocation = joined,
                              .given = invocation,
                              .study = {.job = job, .cache = interpreter->cache}};
    g_autoptr(Result) result = command_execute(&context, error);
    /* If the workspace failed, its error is the cause, and replaces any error of the handler. */
    GError *cause = NULL;
    if (context.study.workspace && !workspace_leave(context.study.workspace, &cause)) {
        g_clear_error(error);
        g_propagate_error(error, cause);
        return NULL;
    }
    return g_steal_pointer(&result);
}

/* Prepares to run the command again on the CPU after a GPU failure; work that was finished is
 * stored, so the command resumes. Returns false if the user demanded the GPU. */
static bool fall_back_to_cpu(Interpreter *interpreter, Job *job, GError **problem)
{
    cache_evict_encoders(interpreter->cache);
    object_cache_evict(interpreter->cache, CACHE_SEARCH);
    if (job_device(job) != DEVICE_AUTO)
        return error_hint(problem, "finished work is kept, and --device cpu resumes from there");
    job_note(job, "going on with the CPU: %.*s", (int)strcspn((*problem)->message, "\n"),
             (*problem)->message);
    job_set_device(job, DEVICE_CPU);
    return true;
}

/* Whether to run the command again after `*problem`. */
static bool should_retry(Interpreter *interpreter, Job *job, size_t attempts, GError **problem)
{
    if (error_is(*problem, ERROR_GPU))
        return fall_back_to_cpu(interpreter, job, problem);
    return error_is(*problem, ERROR_CHANGED) && attempts < MAX_ATTEMPTS;
}

static DeviceChoice device_named(const char *name)
{
    if (g_strcmp0(name, "cuda") == 0)
        return DEVICE_CUDA;
    return g_strcmp0(name, "cpu") == 0 ? DEVICE_CPU : DEVICE_AUTO;
}

Result *interpreter_run(Interpreter *interpreter, Invocation *invocation, Job *job, GError **error)
{
    invocation_inherit(invocation, interpreter->defaults);
    const char *threads = invocation_value(invocation, "threads");
    job_set_threads(job, threads ? g_ascii_strtoull(threads, NULL, 10) : 0);
    job_set_device(job, device_named(invocation_value(invocation, "device")));
    for (size_t attempts = 1;; attempts++) {
        GError *problem = NULL;
        Result *result = run_once(interpreter, invocation, job, &problem);
        if (result)
            return result;
        if (invocation->command->runs_commands ||
            !should_retry(interpreter, job, attempts, &problem)) {
            g_propagate_error(error, problem);
            return NULL;
        }
        g_error_free(problem);
        g_usleep(PAUSE_US * (attempts - 1));
    }
}

void interpreter_add_history(Interpreter *interpreter, const Invocation *invocation)
{
    if (invocation->command->skips_history)
        return;
    /* The default workspace is left out, so that a saved history can be replayed on any
     * workspace. */
    g_autoptr(Invocation) portable = invocation_copy(invocation);
    const OptionValue *workspace = invocation_option(portable, "workspace");
    if (workspace && workspace->inherited &&
        g_strcmp0(workspace->value, invocation_value(interpreter->defaults, "workspace")) == 0)
        invocation_set(portable, "workspace", NULL);
    g_ptr_array_add(interpreter->history, invocation_to_line(portable));
}
