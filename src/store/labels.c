#include "store/labels.h"

#include "util/text.h"

char *session_label(Workspace *workspace, int64_t session, const char *key)
{
    return query_string(
        workspace, word_in_list(key, LABEL_FIELD_NAMES) ? "session.field" : "session.own_attribute",
        VALUES(value_int(session), value_text(key)));
}

/* Without a screen size, mouse atoms depend on the extent of all the participant's sessions. */
static void invalidate_mouse(Workspace *workspace, int64_t session)
{
    g_autofree char *participant =
        query_string(workspace, "session.mouse_owner", VALUES(value_int(session)));
    if (participant)
        query_run(workspace, "participant.forget_mouse", VALUES(value_text(participant)));
}

void session_invalidate(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.forget", VALUES(value_int(session)));
    invalidate_mouse(workspace, session);
}

bool session_set_label(Workspace *workspace, int64_t session, const char *key, const char *value,
                       GError **error)
{
    g_autofree char *old = session_label(workspace, session, key);
    if (g_strcmp0(old, value) == 0)
        return true;
    Value id = value_int(session);
    Values change = VALUES(id, value_text(key), value_text(value));
    if (!word_in_list(key, LABEL_FIELD_NAMES)) {
        query_run(workspace, "session.set_attribute", change);
        return true;
    }
    g_autofree char *taken = query_string(workspace, "session.name_taken", change);
    if (taken)
        return fail(error, "there is a session %s already, so nothing was changed", taken);
    bool moves_mouse = word_in_list(key, "participant screen");
    if (moves_mouse)
        invalidate_mouse(workspace, session);
    query_run(workspace, "session.set_field", change);
    if (moves_mouse) {
        invalidate_mouse(workspace, session);
        query_run(workspace, "session.forget_atoms", VALUES(id));
    }
    if (!word_in_list(key, "task session"))
        query_run(workspace, "session.forget_rules", VALUES(id));
    if (g_str_equal(key, "interface"))
        query_run(workspace, "summary.rename_interface",
                  VALUES(id, value_text(old), value_text(value)));
    if (word_in_list(key, "interface domain subdomain"))
        query_run(workspace, "summary.reindex", VALUES(id));
    return true;
}

bool label_is_manual(Workspace *workspace, int64_t session, const char *key)
{
    return query_number(workspace, "label.is_manual", VALUES(value_int(session), value_text(key)));
}

void label_set_manual(Workspace *workspace, int64_t session, const char *key, bool manual)
{
    query_run(workspace, "label.set_manual",
              VALUES(value_int(session), value_text(key), value_int(manual)));
}
