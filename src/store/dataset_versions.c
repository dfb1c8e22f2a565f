#include "store/dataset_versions.h"

#include "store/query.h"

const char *dataset_version_digest(const Selection *selection, DatasetScope scope)
{
    return scope == SCOPE_LABELLED_SESSIONS ? selection->dataset_version : selection->digest;
}

GPtrArray *dataset_version_sessions(const Selection *selection, DatasetScope scope)
{
    GPtrArray *sessions = g_ptr_array_new();
    for (size_t i = 0; i < selection->count; i++)
        if (scope == SCOPE_ALL_SESSIONS || selection->sessions[i].task)
            g_ptr_array_add(sessions, &selection->sessions[i]);
    return sessions;
}

void dataset_version_add(Workspace *workspace, const Selection *selection, DatasetScope scope)
{
    Value digest = value_text(dataset_version_digest(selection, scope));
    if (query_number(workspace, "dataset_version.add", VALUES(digest)) == 0)
        return;
    g_autoptr(GPtrArray) sessions = dataset_version_sessions(selection, scope);
    for (size_t i = 0; i < sessions->len; i++) {
        const Session *session = sessions->pdata[i];
        query_run(workspace, "dataset_version.add_session", VALUES(digest, value_int(session->id)));
    }
}

static char *digest_of_ids(const Selection *selection, DatasetScope scope, GChecksumType type)
{
    g_autoptr(GPtrArray) sessions = dataset_version_sessions(selection, scope);
    g_autoptr(GChecksum) checksum = g_checksum_new(type);
    for (size_t i = 0; i < sessions->len; i++) {
        const Session *session = sessions->pdata[i];
        g_checksum_update(checksum, (const unsigned char *)&session->id, sizeof session->id);
    }
    return g_strdup(g_checksum_get_string(checksum));
}

Selection *selection_subset(const Selection *selection, const bool *keep)
{
    Selection *subset = g_new0(Selection, 1);
    subset->sessions = g_new0(Session, selection->count + 1);
    for (size_t i = 0; i < selection->count; i++)
        if (keep[i])
            subset->sessions[subset->count++] = selection->sessions[i];
    subset->digest = digest_of_ids(subset, SCOPE_ALL_SESSIONS, G_CHECKSUM_MD5);
    subset->dataset_version = digest_of_ids(subset, SCOPE_LABELLED_SESSIONS, G_CHECKSUM_SHA1);
    subset->notes = g_ptr_array_new_with_free_func(g_free);
    subset->strings = g_string_chunk_new(256);
    return subset;
}

Selection *selection_with_tasks(const Selection *selection, const char *const *tasks)
{
    Selection *copy = g_new0(Selection, 1);
    *copy = (Selection){.sessions = g_new0(Session, selection->count + 1),
                        .count = selection->count,
                        .condition = g_strdup(selection->condition),
                        .digest = g_strdup(selection->digest),
                        .notes = g_ptr_array_new_with_free_func(g_free),
                        .strings = g_string_chunk_new(256)};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    for (size_t i = 0; i < selection->count; i++) {
        Session *session = &copy->sessions[i];
        *session = selection->sessions[i];
        session->task = tasks[i];
        if (!session->task)
            continue;
        g_checksum_update(checksum, (const unsigned char *)&session->id, sizeof session->id);
        g_checksum_update(checksum, (const unsigned char *)tasks[i], (gssize)strlen(tasks[i]) + 1);
    }
    copy->dataset_version = g_strdup(g_checksum_get_string(checksum));
    return copy;
}

char *session_content_digest(Workspace *workspace, int64_t session)
{
    return query_string(workspace, "session.digests", VALUES(value_int(session)));
}
