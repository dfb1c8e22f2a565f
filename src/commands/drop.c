/* drop: removes sessions from the workspace. */
#include "commands/changes.h"

#include "commands/arguments.h"
#include "store/dropped.h"

static SmallString totals_of(const GPtrArray *sessions)
{
    g_autofree Session *copies = g_new(Session, sessions->len);
    for (size_t i = 0; i < sessions->len; i++)
        copies[i] = *(const Session *)sessions->pdata[i];
    return selection_totals(&(Selection){.sessions = copies, .count = sessions->len});
}

static bool ask_for_confirmation(const CommandContext *context, const GPtrArray *sessions,
                                 GError **error)
{
    g_autoptr(GString) question = g_string_new(NULL);
    for (size_t i = 0; i < context->result->notes->len; i++)
        g_string_append_printf(question, "%s\n", (const char *)context->result->notes->pdata[i]);
    return fail_as(error, ERROR_UNCONFIRMED, "%sdrop %s?", question->str, totals_of(sessions).text);
}

static void note_saved_models(const CommandContext *context)
{
    g_autoptr(GPtrArray) models = saved_model_names(context->study.workspace, "");
    g_autofree char *list = text_list(models, " and ");
    if (models->len > 0)
        result_note(context->result,
                    "saved models keep what they learnt: %s (--forget NAME, of `recognise` or "
                    "`predict`, removes one)",
                    list);
}

static bool run_drop(CommandContext *context, GError **error)
{
    Workspace *workspace = context->study.workspace;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = target_sessions(context, owners, error);
    if (!chosen)
        return false;
    if (option_given(context, "dry-run")) {
        changes_list(context, "would drop", chosen);
        result_note(context->result, "would drop %s", totals_of(chosen).text);
        result_note(context->result, "this was a dry run: nothing was changed");
        return true;
    }
    if (!workspace_check_writable(workspace, error))
        return false;
    if (context->interpreter->frontend.can_confirm && !option_given(context, "yes"))
        return ask_for_confirmation(context, chosen, error);
    if (!changes_begin(context, error))
        return false;
    job_begin_stage(context->study.job, chosen->len, "drop");
    for (size_t i = 0; i < chosen->len; i++, job_advance(context->study.job, 1)) {
        if (!job_check(context->study.job, error))
            return false;
        session_drop(workspace, ((const Session *)chosen->pdata[i])->id);
    }
    sessions_purge_index(workspace);
    changes_list(context, "dropped", chosen);
    result_note(context->result, "dropped %s", totals_of(chosen).text);
    note_saved_models(context);
    return changes_commit(context, error);
}

const Command drop_command = {
    .name = "drop",
    .arguments = "[SESSION...]",
    .max_arguments = UNLIMITED_ARGUMENTS,
    .completion = COMPLETE_SESSION,
    .group = GROUP_DATA,
    .summary = "remove sessions from the workspace",
    .details = "Name the sessions, or choose them with --where. On a terminal it gives their count "
               "and asks first. Their events and all that was derived from them are overwritten, "
               "so `undo` cannot bring them back. The logs are not touched, and later imports "
               "leave these sessions out until `import --restore`.",
    .example = "drop --where \"participant = 'p1'\" --dry-run",
    .compare = "drop deletes for good, as when a participant withdraws. To leave sessions out of "
               "one analysis, give that analysis --where.",
    .options = OPTIONS(&dry_run_option, OPTION("yes", OPTION_FLAG, NULL,
                                               "do not ask for confirmation", .confirms = true)),
    .needs = NEEDS_SELECTION,
    .mutates = true,
    .run = run_drop,
};
