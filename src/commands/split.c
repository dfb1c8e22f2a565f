#include "commands/split.h"

#include "commands/arguments.h"
#include "commands/changes.h"
#include "store/undo.h"

bool split_sessions(CommandContext *context, const GPtrArray *sessions, double idle_s,
                    GError **error)
{
    if (!changes_begin(context, error))
        return false;
    job_begin_stage(context->study.job, sessions->len, "split");
    Change change = change_begin(context->study.workspace, "split");
    g_autoptr(GPtrArray) split = g_ptr_array_new();
    size_t made = 0;
    for (size_t i = 0; i < sessions->len; i++, job_advance(context->study.job, 1)) {
        const Session *session = sessions->pdata[i];
        if (!(session->duration_ms > 1000 * idle_s))
            continue;
        size_t pieces = change_split(change, session->id, llround(idle_s * 1e6), error);
        if (pieces == 0 || !job_check(context->study.job, error))
            return false;
        if (pieces > 1) {
            g_ptr_array_add(split, sessions->pdata[i]);
            made += pieces;
        }
    }
    const char *done = option_given(context, "dry-run") ? "would split" : "split";
    if (context->result->tables->len == 0) /* `import --split` has its own table */
        changes_list(context, done, split);
    SmallString idle = text_duration(1000 * idle_s);
    if (split->len == 0) {
        result_note(context->result, "no session is idle for over %s", idle.text);
        workspace_rollback(context->study.workspace);
        return true;
    }
    result_note(context->result, "%s %s into %zu, at gaps over %s", done,
                text_quantity(split->len, "session").text, made, idle.text);
    return changes_commit(context, error);
}

static bool run_split(CommandContext *context, GError **error)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = target_sessions(context, owners, error);
    return chosen && split_sessions(context, chosen, option_real(context, "idle"), error);
}

const Command split_command = {
    .name = "split",
    .arguments = "[SESSION...]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_SESSION,
    .group = GROUP_DATA,
    .summary = "cut long sessions where nothing happened for a while",
    .details = "Name the sessions, or choose them with --where. The pieces are called NAME-1, "
               "NAME-2 and so on, and keep the labels and attributes. `undo` joins them again.",
    .example = "split --where \"events > 0\" --idle 5 --dry-run",
    .compare = "split cuts sessions that are in the workspace; `import --split` does the same as "
               "they are read.",
    .options = OPTIONS(OPTION("idle", OPTION_REAL, "SECONDS",
                              "the longest idle gap to allow within a session", IDLE_LIMITS,
                              .default_value = "1800"),
                       &dry_run_option),
    .needs = NEEDS_SELECTION,
    .mutates = true,
    .run = run_split,
};
