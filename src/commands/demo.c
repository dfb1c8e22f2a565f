/* demo: loads the simulated study that is built into the program. */
#include "commands/import_run.h"

#include "util/embedded.h"

#include <errno.h>

static bool load_samples(CommandContext *context, GError **error)
{
    g_autoptr(GPtrArray) no_dialects = g_ptr_array_new();
    g_autoptr(ImportRun) run =
        import_run_new(context, (ImportOptions){.dialects = no_dialects, .replace = true}, false);
    run->quiet = true;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, "sample-data/"))
            walk_memory(&run->walker, file->path, file->data, file->size);
    return import_run_finish(run, error);
}

static bool run_demo(CommandContext *context, GError **error)
{
    const OptionValue *named = invocation_option(context->invocation, "workspace");
    /* A -w that a prompt or script was started with does not count. */
    bool uses_demo_file =
        !named || (named->inherited && context->interpreter->frontend.stdin_in_use);
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "actlex", NULL);
    g_autofree char *path =
        uses_demo_file ? g_build_filename(folder, "demo.db", NULL) : g_strdup(named->value);
    if (uses_demo_file && g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, "%s: %s\n  -w FILE puts the demo somewhere else", folder,
                    g_strerror(errno));
    Workspace *workspace = context->study.workspace = interpreter_open_workspace(
        context->interpreter, path, WORKSPACE_CREATE, context->study.job, error);
    if (!workspace)
        return false;
    workspace_enter(workspace, context->study.job);
    if (workspace_totals(workspace).sessions > workspace_simulated_count(workspace)) {
        fail(error, "%s holds real sessions, which the demo's simulated ones must not join", path);
        return error_hint(error, "name a new file with -w%s",
                          uses_demo_file ? "" : ", or leave -w out");
    }
    if (!load_samples(context, error))
        return false;
    g_autofree char *quoted = text_shell_word(path);
    result_note(context->result, "the sample data is simulated; `actlex -w %s` opens it", quoted);
    invocation_set(context->interpreter->defaults, "workspace", path);
    return true;
}

const Command demo_command = {
    .name = "demo",
    .group = GROUP_DATA,
    .summary = "load a small simulated study and, on a terminal, open it",
    .details = "The sample goes into a workspace of its own, or into -w FILE if that holds no real "
               "sessions. Later commands of a script or prompt use that workspace.",
    .example = "demo",
    .compare = "Use demo to try actlex without data of your own; `import` loads your own logs.",
    .mutates = true,
    .runs_commands = true,
    .opens_workbench = true,
    .run = run_demo,
};
