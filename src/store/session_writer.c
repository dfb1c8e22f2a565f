#include "store/session_writer.h"

#include "store/events.h"
#include "store/invalidation.h"
#include "store/query.h"

static StoredSession find_with(Workspace *workspace, const char *statement, Values parameters)
{
    enum { ID, EVENTS, END_US, TASK };
    g_auto(Query) row = query_start(workspace, statement, parameters);
    if (!query_next(&row))
        return (StoredSession){.end_us = NO_TIME};
    return (StoredSession){query_int(&row, ID), (uint64_t)query_int(&row, EVENTS),
                           query_int_or(&row, END_US, NO_TIME), g_strdup(query_text(&row, TASK))};
}

StoredSession session_find(Workspace *workspace, const char *participant, const char *name)
{
    return find_with(workspace, participant ? "session.find" : "session.find_by_name",
                     VALUES(value_text(name), value_text(participant)));
}

StoredSession session_find_by_id(Workspace *workspace, int64_t session)
{
    return find_with(workspace, "session.find_by_id", VALUES(value_int(session)));
}

StoredSession session_find_only(Workspace *workspace, const char *participant, const char *name,
                                TimeSpan span)
{
    return find_with(workspace, "session.find_only",
                     VALUES(value_text(name), value_text(participant), value_int(span.first_us),
                            value_int(span.last_us)));
}

StoredSession session_find_neighbour(Workspace *workspace, const char *participant,
                                     const char *stamp, TimeSpan span)
{
    return find_with(workspace, "session.find_neighbour",
                     VALUES(value_text(participant), value_text(stamp), value_int(span.first_us),
                            value_int(span.last_us)));
}

int64_t session_last_id(Workspace *workspace)
{
    return query_number(workspace, "sessions.last_id", NO_VALUES);
}

void sessions_add(Workspace *workspace, const SessionFields *fields, const NewSessionFile *files,
                  size_t count)
{
    enum { COLUMNS = 18 };
    g_assert(count <= SESSIONS_AT_ONCE);
    Value rows[SESSIONS_AT_ONCE][COLUMNS];
    Value sets[2 * SESSIONS_AT_ONCE];
    size_t set_values = 0;
    for (size_t i = 0; i < count; i++) {
        const SessionFields *own = &fields[i];
        const EventTotals *totals = files[i].totals;
        const Value row[COLUMNS] = {
            value_int(files[i].session),
            value_text(own->name),
            value_text(own->participant),
            value_text(own->task),
            value_text(own->interface),
            value_text(own->domain),
            value_text(own->subdomain),
            value_text(own->intention),
            value_real(own->screen_width),
            value_real(own->screen_height),
            value_count(event_totals_count(totals)),
            value_count(totals->counts[CHANNEL_KEYS]),
            value_count(totals->counts[CHANNEL_MOUSE]),
            value_count(totals->counts[CHANNEL_SCROLL]),
            value_count(totals->counts[CHANNEL_ACTIONS]),
            value_count(totals->counts[CHANNEL_GAZE]),
            value_time(totals->start_us),
            value_real(event_totals_duration_ms(totals)),
        };
        memcpy(rows[i], row, sizeof row);
        if (own->attribute_set) {
            sets[set_values++] = row[0];
            sets[set_values++] = value_int(own->attribute_set);
        }
    }
    query_insert(workspace, "sessions.add", rows[0], count, COLUMNS);
    query_insert(workspace, "session_sets.add", sets, set_values / 2, 2);
}

int64_t attribute_set_add(Workspace *workspace, const char *pairs)
{
    return query_add(workspace, "attribute_set.add", VALUES(value_text(pairs)));
}

void session_add_page(Workspace *workspace, int64_t session, int64_t file, size_t action,
                      const char *elements, size_t chosen)
{
    query_run(workspace, "page.add",
              VALUES(value_int(session), value_int(file), value_count(action), value_text(elements),
                     value_count_or_null(chosen)));
}

void session_update_totals(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.update_totals", VALUES(value_int(session)));
}

void session_extend_totals(Workspace *workspace, int64_t session, int64_t file)
{
    query_run(workspace, "session.extend_totals", VALUES(value_int(session), value_int(file)));
}

void session_replace_events(Workspace *workspace, int64_t session, const Event *events,
                            size_t count)
{
    events_store(workspace, session, 0, events, count);
    session_files_recount(workspace, session, events, count);
    invalidate_datasets(workspace, session);
    session_update_totals(workspace, session);
}

void session_delete(Workspace *workspace, int64_t session)
{
    query_run(workspace, "session.delete", VALUES(value_int(session)));
}

void session_delete_if_empty(Workspace *workspace, int64_t session)
{
    if (events_count(workspace, session) == 0)
        session_delete(workspace, session);
}
