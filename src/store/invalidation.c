#include "store/invalidation.h"

#include "store/query.h"
#include "util/text.h"

#define FIELDS_THAT_AFFECT_ATOMS "participant screen"

void invalidate_workspace(Workspace *workspace)
{
    query_run(workspace, "invalidate.workspace", NO_VALUES);
    if (workspace_setting(workspace, "unused_attribute_sets"))
        query_run(workspace, "invalidate.attribute_sets", NO_VALUES);
}

void invalidate_mouse_data(Workspace *workspace, int64_t session)
{
    if (!query_number(workspace, "derived.any", NO_VALUES))
        return;
    g_autofree char *participant =
        query_string(workspace, "session.mouse_owner", VALUES(value_int(session)));
    if (participant)
        query_run(workspace, "invalidate.mouse_data", VALUES(value_text(participant)));
}

void invalidate_atoms_and_summary(Workspace *workspace, int64_t session)
{
    query_run(workspace, "invalidate.atoms_and_summary", VALUES(value_int(session)));
}

void invalidate_session(Workspace *workspace, int64_t session)
{
    invalidate_atoms_and_summary(workspace, session);
    invalidate_mouse_data(workspace, session);
}

void invalidate_datasets(Workspace *workspace, int64_t session)
{
    query_run(workspace, "invalidate.dataset_versions", VALUES(value_int(session)));
}

void invalidate_before_label(Workspace *workspace, int64_t session, const char *key)
{
    if (word_in_list(key, FIELDS_THAT_AFFECT_ATOMS))
        invalidate_mouse_data(workspace, session);
}

void invalidate_after_label(Workspace *workspace, int64_t session, const char *key,
                            const char *old_value, const char *new_value)
{
    Value id = value_int(session);
    if (word_in_list(key, FIELDS_THAT_AFFECT_ATOMS)) {
        invalidate_mouse_data(workspace, session);
        query_run(workspace, "invalidate.atoms", VALUES(id));
    }
    if (!word_in_list(key, "task session"))
        query_run(workspace, "invalidate.rule_summary", VALUES(id));
    if (g_str_equal(key, "interface"))
        query_run(workspace, "summary.rename_interface",
                  VALUES(id, value_text(old_value), value_text(new_value)));
    if (word_in_list(key, "interface domain subdomain"))
        query_run(workspace, "summary.reindex", VALUES(id));
}
