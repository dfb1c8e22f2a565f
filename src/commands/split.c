#include "commands/split.h"

#include "commands/values.h"
#include "store/splitting.h"

#define USUAL_IDLE_S 1800

bool split_sessions(Call *call, const GPtrArray *sessions, double idle_s, GError **error)
{
    Workspace *workspace = call->study.workspace;
    if (!workspace_begin(workspace, WRITE_SEEN_SESSIONS, error))
        return false;
    job_stage(call->study.job, sessions->len, "split");
    size_t split = 0;
    size_t made = 0;
    for (size_t i = 0; i < sessions->len; i++, job_advance(call->study.job, 1)) {
        size_t pieces = session_split(workspace, sessions->pdata[i], llround(idle_s * 1e6), error);
        if (pieces == 0 || !job_check(call->study.job, error))
            return false;
        split += pieces > 1;
        made += pieces > 1 ? pieces : 0;
    }
    Short idle = text_duration(1000 * idle_s);
    if (split == 0) {
        result_note(call->result, "no session is idle for over %s", idle.text);
        workspace_rollback(workspace);
        return true;
    }
    result_note(call->result, "split %s into %zu, at gaps over %s",
                text_quantity(split, "session").text, made, idle.text);
    return workspace_commit(workspace, error);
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
               "NAME-2 and so on, and keep the labels and attributes.",
    .options = OPTIONS(OPTION("idle", OPTION_REAL, "SECONDS",
                              "the longest gap within a session (default 1800)", IDLE_LIMITS)),
    .needs = NEEDS_SELECTION,
    .acts = true,
    .run = run_split,
};
