/* drop: removes sessions from the workspace. */
#include "commands/changes.h"

#include "commands/values.h"
#include "store/dropping.h"

static Short totals_of(const GPtrArray *sessions)
{
    g_autofree Session *copies = g_new(Session, sessions->len);
    for (size_t i = 0; i < sessions->len; i++)
        copies[i] = *(const Session *)sessions->pdata[i];
    return selection_totals(&(Selection){.sessions = copies, .count = sessions->len});
}

static bool ask_first(const Call *call, const GPtrArray *sessions, GError **error)
{
    g_autoptr(GString) question = g_string_new(NULL);
    for (size_t i = 0; i < call->result->notes->len; i++)
        g_string_append_printf(question, "%s\n", (const char *)call->result->notes->pdata[i]);
    return fail_as(error, ERROR_UNCONFIRMED, "%sdrop %s?", question->str, totals_of(sessions).text);
}

static void note_saved_models(const Call *call)
{
    g_autoptr(GPtrArray) models =
        query_strings(call->study.workspace, "models.names", VALUES(value_text("")));
    g_autofree char *list = text_list(models, " and ");
    if (models->len > 0)
        result_note(call->result,
                    "saved models keep what they learnt: %s (--forget NAME, of `recognise` or "
                    "`predict`, removes one)",
                    list);
}

static bool run_drop(Call *call, GError **error)
{
    Workspace *workspace = call->study.workspace;
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = chosen_sessions(call, owners, error);
    if (!chosen)
        return false;
    if (call_flag(call, "dry-run")) {
        changes_list(call, "would drop", chosen);
        result_note(call->result, "would drop %s", totals_of(chosen).text);
        result_note(call->result, "this was a dry run: nothing was changed");
        return true;
    }
    if (!workspace_can_be_written(workspace, error))
        return false;
    if (call->sitting->front.asks && !call_flag(call, "yes"))
        return ask_first(call, chosen, error);
    if (!changes_begin(call, error))
        return false;
    job_stage(call->study.job, chosen->len, "drop");
    for (size_t i = 0; i < chosen->len; i++, job_advance(call->study.job, 1)) {
        if (!job_check(call->study.job, error))
            return false;
        session_drop(workspace, ((const Session *)chosen->pdata[i])->id);
    }
    sessions_purge_index(workspace);
    changes_list(call, "dropped", chosen);
    result_note(call->result, "dropped %s", totals_of(chosen).text);
    note_saved_models(call);
    return changes_commit(call, error);
}

const Command drop_command = {
    .name = "drop",
    .arguments = "[SESSION...]",
    .most = ANY_NUMBER,
    .completion = COMPLETE_SESSION,
    .summary = "remove sessions from the workspace",
    .details = "Name the sessions, or choose them with --where. On a terminal it gives their count "
               "and asks first. Their events and all that was derived from them are overwritten, "
               "so `undo` cannot bring them back. The logs are not touched, and later imports "
               "leave these sessions out until `import --restore`.",
    .options = OPTIONS(&dry_run_option, OPTION("yes", OPTION_FLAG, NULL, "do not ask")),
    .needs = NEEDS_SELECTION,
    .acts = true,
    .run = run_drop,
};
