#include "commands/findings.h"

bool finding_remember(Call *call, const char *line, GError **error)
{
    if (call->nested)
        return true;
    g_autoptr(Invocation) own = invocation_copy(call->invocation);
    for (const Option *const *option = global_options; *option; option++)
        invocation_set(own, (*option)->name, NULL);
    invocation_drop_once(own);
    invocation_set(own, "seed", text_short("%" G_GUINT64_FORMAT, call_seed(call)).text);
    g_autofree char *typed = invocation_line(own);
    Workspace *workspace = call->study.workspace;
    const Selection *selection = call->study.selection;
    Values finding =
        VALUES(value_text(text_among(own->command->name, RECOGNITION_COMMANDS) ? selection->cohort
                                                                               : selection->digest),
               value_text(line ? line : typed));
    if (query_number(workspace, "finding.exists", finding) > 0)
        return true;
    if (!workspace_begin(workspace, WRITE_DERIVED, error))
        return false;
    query_run(workspace, "finding.add", finding);
    return workspace_commit(workspace, error);
}

GPtrArray *findings_of(const Study *study, const char *names)
{
    GPtrArray *lines = query_strings(
        study->workspace, "findings.list",
        VALUES(value_text(study->selection->digest), value_text(study->selection->cohort)));
    for (unsigned i = lines->len; i-- > 0;) {
        g_autofree char *name = g_strndup(lines->pdata[i], strcspn(lines->pdata[i], " "));
        if (!text_among(name, names))
            g_ptr_array_remove_index(lines, i);
    }
    return lines;
}
