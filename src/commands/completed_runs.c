#include "commands/completed_runs.h"

bool completed_run_record(CommandContext *context, const char *line, GError **error)
{
    if (context->nested)
        return true;
    g_autoptr(Invocation) own = invocation_copy(context->invocation);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(own, (*option)->name, NULL);
    invocation_drop_mutating_options(own);
    invocation_set(own, "seed", small_printf("%" G_GUINT64_FORMAT, option_seed(context)).text);
    g_autofree char *typed = invocation_to_line(own);
    Workspace *workspace = context->study.workspace;
    const Selection *selection = context->study.selection;
    Values finding = VALUES(value_text(word_in_list(own->command->name, RECOGNITION_COMMANDS)
                                           ? selection->dataset_version
                                           : selection->digest),
                            value_text(line ? line : typed));
    if (query_number(workspace, "finding.exists", finding) > 0)
        return true;
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    query_run(workspace, "finding.add", finding);
    return workspace_commit(workspace, error);
}

GPtrArray *completed_runs_of(const Study *study, const char *names)
{
    GPtrArray *lines = query_strings(study->workspace, "findings.list",
                                     VALUES(value_text(study->selection->digest),
                                            value_text(study->selection->dataset_version)));
    for (unsigned i = lines->len; i-- > 0;) {
        g_autofree char *name = g_strndup(lines->pdata[i], strcspn(lines->pdata[i], " "));
        if (!word_in_list(name, names))
            g_ptr_array_remove_index(lines, i);
    }
    return lines;
}
