#include "store/labels.h"

#include "store/invalidation.h"
#include "store/query.h"
#include "util/text.h"

char *session_label(Workspace *workspace, int64_t session, const char *key)
{
    return query_string(
        workspace, word_in_list(key, LABEL_FIELD_NAMES) ? "session.field" : "session.own_attribute",
        VALUES(value_int(session), value_text(key)));
}

bool session_set_label(Workspace *workspace, int64_t session, const char *key, const char *value,
                       GError **error)
{
    g_autofree char *old = session_label(workspace, session, key);
    if (g_strcmp0(old, value) == 0)
        return true;
    Values change = VALUES(value_int(session), value_text(key), value_text(value));
    if (!word_in_list(key, LABEL_FIELD_NAMES)) {
        query_run(workspace, "session.set_attribute", change);
        return true;
    }
    g_autofree char *taken = query_string(workspace, "session.name_taken", change);
    if (taken)
        return fail(error, "there is a session %s already, so nothing was changed", taken);
    invalidate_before_label(workspace, session, key);
    query_run(workspace, "session.set_field", change);
    invalidate_after_label(workspace, session, key, old, value);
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

char *session_identity(Workspace *workspace, int64_t session)
{
    return query_string(workspace, "session.identity", VALUES(value_int(session)));
}

char *task_spelling_elsewhere(Workspace *workspace, const char *task, GHashTable *except)
{
    enum { SESSION, TASK };
    g_auto(Query) row = query_start(workspace, "sessions.with_task", VALUES(value_text(task)));
    while (query_next(&row))
        if (!g_hash_table_contains(except, &(int64_t){query_int(&row, SESSION)}))
            return g_strdup(query_text(&row, TASK));
    return NULL;
}

GPtrArray *session_own_attributes(Workspace *workspace, int64_t session)
{
    return query_pairs(workspace, "session.own_attributes", VALUES(value_int(session)));
}

GPtrArray *participant_attributes(Workspace *workspace, const char *participant)
{
    return query_pairs(workspace, "participant.attributes", VALUES(value_text(participant)));
}

void participant_set_attribute(Workspace *workspace, const char *participant, const char *key,
                               const char *value)
{
    query_run(workspace, "participant.set_attribute",
              VALUES(value_text(participant), value_text(key), value_text(value)));
}

void participant_add_attribute(Workspace *workspace, const char *participant, const char *key,
                               const char *value, bool overwrite)
{
    query_run(
        workspace, "participant.add_attribute",
        VALUES(value_text(participant), value_text(key), value_text(value), value_int(overwrite)));
}

void attributes_visit(Workspace *workspace, int min_participants, AttributeVisitor *visit,
                      void *data)
{
    enum { KEY, VALUE, IS_RARE };
    g_auto(Query) row =
        query_start(workspace, "attributes.with_rarity", VALUES(value_int(min_participants)));
    while (query_next(&row))
        visit(query_text(&row, KEY), query_text(&row, VALUE), query_int(&row, IS_RARE), data);
}
