#include "store/detached.h"

#include "store/invalidation.h"
#include "store/labels.h"
#include "store/query.h"
#include "util/text.h"

static char *action_digest(Workspace *workspace, int64_t session, int64_t except_file)
{
    return query_string(workspace, "session.action_digest",
                        VALUES(value_int(session), value_int(except_file)));
}

bool summary_detach(Workspace *workspace, int64_t session, const char *identity, int64_t file)
{
    Value id = value_int(session);
    if (!query_number(workspace, "summary.is_by_model", VALUES(id)))
        return false;
    g_autofree char *digest = action_digest(workspace, session, file);
    query_run(workspace, "summary.detach",
              VALUES(id, value_text(identity), value_text(digest),
                     file == NO_FILE ? value_null() : value_int(file)));
    invalidate_atoms_and_summary(workspace, session);
    return true;
}

void summary_attach(Workspace *workspace, int64_t session, const char *identity)
{
    enum { MADE_WITH, SUMMARY, SUBGOALS_WITH, SUBGOALS, ACTIONS, SUBGOAL_LINES };
    if (!query_number(workspace, "summaries.detached_of", VALUES(value_text(identity))))
        return;
    g_autofree char *digest = action_digest(workspace, session, NO_FILE);
    Values key = VALUES(value_text(identity), value_text(digest));
    g_auto(Query) row = query_start(workspace, "summary.detached", key);
    if (!query_next(&row))
        return;
    Value id = value_int(session);
    query_run(workspace, "summary.add",
              VALUES(id, query_value(&row, MADE_WITH), query_value(&row, SUMMARY),
                     query_value(&row, SUBGOAL_LINES), query_value(&row, ACTIONS), value_text(""),
                     query_value(&row, SUBGOALS_WITH)));
    query_run(workspace, "subgoals.attach", VALUES(id, query_value(&row, SUBGOALS)));
    query_end(&row);
    query_run(workspace, "summary.reindex", VALUES(id));
    query_run(workspace, "summary.clear_detached", key);
}

void summaries_claim_detached(Workspace *workspace, const char *identity, int64_t file)
{
    query_run(workspace, "summaries.claim_detached", VALUES(value_text(identity), value_int(file)));
}

uint64_t summaries_discard_detached(Workspace *workspace, int64_t file)
{
    return (uint64_t)query_number(workspace, "summaries.discard_detached", VALUES(value_int(file)));
}

void labels_detach(Workspace *workspace, int64_t session, const char *identity)
{
    g_autoptr(GPtrArray) keys =
        query_strings(workspace, "labels.manual", VALUES(value_int(session)));
    for (size_t i = 0; i < keys->len; i++) {
        const char *key = keys->pdata[i];
        g_autofree char *value = session_label(workspace, session, key);
        query_run(
            workspace, "label.detach",
            VALUES(value_int(session), value_text(identity), value_text(key), value_text(value)));
        label_set_manual(workspace, session, key, false);
        if (!word_in_list(key, "session participant"))
            session_set_label(workspace, session, key, NULL, NULL);
    }
}

void labels_widen_detached(Workspace *workspace, const char *identity, size_t pieces)
{
    query_run(workspace, "labels.widen_detached",
              VALUES(value_text(identity), value_count(pieces)));
}

static bool attach_to_session(Workspace *workspace, int64_t session, const char *identity,
                              GError **error)
{
    enum { KEY, VALUE };
    g_autoptr(GHashTable) labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(Query) row =
        query_start(workspace, "labels.detached", VALUES(value_int(session), value_text(identity)));
    while (query_next(&row)) {
        const char *key = query_text(&row, KEY);
        const char *value = query_text(&row, VALUE);
        void *other = NULL;
        if (g_hash_table_lookup_extended(labels, key, NULL, &other) &&
            g_strcmp0(other, value) != 0 && !g_str_equal(key, "session"))
            return fail(error,
                        "pieces that `label` gave different values of %s would become one session\n"
                        "  give them one value first, or keep the earlier --split",
                        key);
        g_hash_table_insert(labels, g_strdup(key), g_strdup(value));
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, labels);
    /* If another session has taken the name meanwhile, this session keeps the name from the log. */
    for (void *key = NULL, *value = NULL; g_hash_table_iter_next(&iterator, &key, &value);)
        if (session_set_label(workspace, session, key, value, NULL))
            label_set_manual(workspace, session, key, true);
    return true;
}

bool labels_attach(Workspace *workspace, const GArray *sessions, const char *identity,
                   GError **error)
{
    for (size_t i = 0; i < sessions->len; i++)
        if (!attach_to_session(workspace, g_array_index(sessions, int64_t, i), identity, error))
            return false;
    query_run(workspace, "labels.clear_detached", VALUES(value_text(identity)));
    return true;
}

bool workspace_has_detached_work(Workspace *workspace, const char *identity)
{
    return query_number(workspace, identity ? "detached.of_identity" : "detached.any",
                        VALUES(value_text(identity)));
}
