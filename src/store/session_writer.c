#include "store/session_writer.h"

#include "store/invalidation.h"
#include "store/query.h"

static OpenedSession open_with(Workspace *workspace, const char *statement, Values parameters)
{
    enum { ID, EVENTS, TASK };
    g_auto(Query) row = query_start(workspace, statement, parameters);
    if (!query_next(&row))
        return (OpenedSession){0};
    return (OpenedSession){query_int(&row, ID), (uint64_t)query_int(&row, EVENTS),
                           g_strdup(query_text(&row, TASK))};
}

OpenedSession session_open(Workspace *workspace, const char *participant, const char *name)
{
    return open_with(workspace, "session.open", VALUES(value_text(participant), value_text(name)));
}

OpenedSession session_open_by_id(Workspace *workspace, int64_t session)
{
    return open_with(workspace, "session.open_by_id", VALUES(value_int(session)));
}

void session_set_fields(Workspace *workspace, int64_t session, SessionFields fields)
{
    query_run(workspace, "session.set_fields",
              VALUES(value_int(session), value_text(fields.task), value_text(fields.interface),
                     value_text(fields.domain), value_text(fields.subdomain),
                     value_text(fields.intention), value_real(fields.screen_width),
                     value_real(fields.screen_height)));
}

void session_add_attribute(Workspace *workspace, int64_t session, const char *key,
                           const char *value)
{
    query_run(workspace, "session.add_attribute",
              VALUES(value_int(session), value_text(key), value_text(value)));
}

void session_add_page(Workspace *workspace, int64_t session, int64_t file, size_t action,
                      const char *elements, size_t chosen)
{
    query_run(workspace, "page.add",
              VALUES(value_int(session), value_int(file), value_count(action), value_text(elements),
                     value_count_or_null(chosen)));
}

void session_scrub_events(Workspace *workspace, int64_t session, int64_t file,
                          const SecretSet *secrets)
{
    enum { ID, LABEL, VALUE };
    g_auto(Query) row =
        query_start(workspace, "events.texts", VALUES(value_int(session), value_int(file)));
    while (query_next(&row)) {
        const char *label = query_text(&row, LABEL);
        const char *value = query_text(&row, VALUE);
        g_autofree char *clean_label = secret_set_scrub(secrets, label);
        g_autofree char *clean_value = secret_set_scrub_value(secrets, value);
        if (g_strcmp0(label, clean_label) != 0 || g_strcmp0(value, clean_value) != 0)
            query_run(
                workspace, "events.scrub",
                VALUES(query_value(&row, ID), value_text(clean_label), value_text(clean_value)));
    }
}

void session_sort_events(Workspace *workspace, int64_t session)
{
    query_run(workspace, "events.reorder", VALUES(value_int(session)));
}

void session_update_totals(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.update_totals", VALUES(value_int(session)));
}

void session_recount(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session_files.recount", VALUES(value_int(session)));
    invalidate_datasets(workspace, session);
    session_update_totals(workspace, session);
}

int64_t session_last_step(Workspace *workspace, int64_t session)
{
    return query_number(workspace, "session.last_step", VALUES(value_int(session)));
}

void session_delete(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.delete", VALUES(value_int(session)));
}

void session_delete_if_empty(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.drop_if_empty", VALUES(value_int(session)));
}
