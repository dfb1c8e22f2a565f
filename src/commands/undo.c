/* undo: takes back the last `label`, `split` or edit of `goals`. */
#include "commands/changes.h"

#include "store/undo.h"

static bool run_undo(CommandContext *context, GError **error)
{
    Workspace *workspace = context->study.workspace;
    if (invocation_has_own_condition(context->given))
        return fail_as(error, ERROR_USAGE,
                       "undo takes back a whole command, so it takes no --where");
    if (!changes_begin(context, error))
        return false;
    g_autofree char *command = NULL;
    g_autoptr(GArray) ids = change_undo(workspace, &command, error);
    g_autoptr(Selection) all = ids ? selection_load_all(workspace, error) : NULL;
    if (!all || !workspace_check(workspace, error))
        return false;
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    for (size_t i = 0; i < ids->len; i++)
        g_ptr_array_add(sessions, (void *)selection_find(all, g_array_index(ids, int64_t, i)));
    SmallString done = small_printf(
        "%s back `%s`", option_given(context, "dry-run") ? "would take" : "took", command);
    changes_list(context, done.text, sessions);
    if (sessions->len > 0)
        result_note(context->result, "%s of %s", done.text,
                    text_quantity(sessions->len, "session").text);
    else
        result_note(context->result,
                    "the sessions of the last `%s` have since been dropped or "
                    "imported afresh, so nothing is left of it",
                    command);
    return changes_commit(context, error);
}

const Command undo_command = {
    .name = "undo",
    .group = GROUP_DATA,
    .summary = "take back the last `label`, `split` or edit of `goals`",
    .details = "Run it again to take back the one before. A session that `drop` removed comes back "
               "with `import --restore` instead.",
    .example = "undo --dry-run",
    .compare = "undo reverses only `label`, `split` and the edits of `goals`. To reverse an "
               "import, use `drop`.",
    .options = OPTIONS(&dry_run_option),
    .needs = NEEDS_WORKSPACE,
    .mutates = true,
    .run = run_undo,
};
