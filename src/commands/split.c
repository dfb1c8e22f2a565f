#include "commands/split.h"

#include "commands/changes.h"
#include "commands/values.h"
#include "store/undo.h"

#define USUAL_IDLE_S 1800

bool split_sessions(Call *call, const GPtrArray *sessions, double idle_s, GError **error)
{
    if (!changes_begin(call, error))
        return false;
    job_stage(call->study.job, sessions->len, "split");
    Change change = change_begin(call->study.workspace, "split");
    g_autoptr(GPtrArray) split = g_ptr_array_new();
    size_t made = 0;
    for (size_t i = 0; i < sessions->len; i++, job_advance(call->study.job, 1)) {
        const Session *session = sessions->pdata[i];
        if (!(session->duration_ms > 1000 * idle_s))
            continue;
        size_t pieces = change_split(change, session->id, llround(idle_s * 1e6), error);
        if (pieces == 0 || !job_check(call->study.job, error))
            return false;
        if (pieces > 1) {
            g_ptr_array_add(split, sessions->pdata[i]);
            made += pieces;
        }
    }
    const char *done = call_flag(call, "dry-run") ? "would split" : "split";
    if (call->result->tables->len == 0) /* `import --split` has its own table */
        changes_list(call, done, split);
    Short idle = text_duration(1000 * idle_s);
    if (split->len == 0) {
        result_note(call->result, "no session is idle for over %s", idle.text);
        workspace_rollback(call->study.workspace);
        return true;
    }
    result_note(call->result, "%s %s into %zu, at gaps over %s", done,
                text_quantity(split->len, "session").text, made, idle.text);
    return changes_commit(call, error);
}

static bool run_split(Call *call, GError **error)
{
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func((GDestroyNotify)selection_free);
    g_autoptr(GPtrArray) chosen = chosen_sessions(call, owners, error);
    return chosen && split_sessions(call, chosen, call_real(call, "idle", USUAL_IDLE_S), error);
}

const Command split_command = {
    .name = "split",
    .arguments = "[SESSION...]",
    .most = ANY_NUMBER,
    .completion = COMPLETE_SESSION,
    .summary = "cut long sessions where nothing happened for a while",
    .details = "Name the sessions, or choose them with --where. The pieces are called NAME-1, "
               "NAME-2 and so on, and keep the labels and attributes. `undo` joins them again.",
    .options = OPTIONS(OPTION("idle", OPTION_REAL, "SECONDS",
                              "the longest gap within a session (default 1800)", IDLE_LIMITS),
                       &dry_run_option),
    .needs = NEEDS_SELECTION,
    .acts = true,
    .run = run_split,
};
