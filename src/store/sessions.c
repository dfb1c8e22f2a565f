#include "store/sessions.h"

#include "data/visit.h"
#include "store/events.h"
#include "store/query.h"

bool session_field_exists(const char *key)
{
    g_autofree char *lower = g_ascii_strdown(key, -1);
    return word_in_list(lower,
                        "id session name participant task interface domain subdomain "
                        "intention screen_width screen_height events key_events mouse_events "
                        "scrolls actions gaze_samples start_us duration_ms");
}

Timeline *session_timeline(Workspace *workspace, const Session *session)
{
    Timeline *timeline = session_timeline_with_visits(workspace, session);
    if (session->counts[CHANNEL_GAZE] > 0)
        timeline_hide_visits(timeline);
    return timeline;
}

Timeline *session_timeline_with_visits(Workspace *workspace, const Session *session)
{
    return events_load(workspace, session->id, 0);
}

char *session_intention(Workspace *workspace, int64_t session)
{
    return query_string(workspace, "session.intention", VALUES(value_int(session)));
}

GPtrArray *session_attributes(Workspace *workspace, int64_t session)
{
    return query_pairs(workspace, "session.attributes", VALUES(value_int(session)));
}

char *session_page(Workspace *workspace, int64_t session, size_t action, size_t *chosen)
{
    enum { ELEMENTS, CHOSEN };
    g_auto(Query) row =
        query_start(workspace, "page.get", VALUES(value_int(session), value_count(action)));
    bool found = query_next(&row);
    *chosen = found ? (size_t)query_int(&row, CHOSEN) : 0;
    return found ? g_strdup(query_text(&row, ELEMENTS)) : NULL;
}

static MouseExtent read_extent(Workspace *workspace, const char *statement, Value key)
{
    enum { X_MIN, X_MAX, Y_MIN, Y_MAX };
    g_auto(Query) row = query_start(workspace, statement, VALUES(key));
    if (!query_next(&row))
        return NO_MOUSE_EXTENT;
    return (MouseExtent){query_real(&row, X_MIN), query_real(&row, X_MAX), query_real(&row, Y_MIN),
                         query_real(&row, Y_MAX)};
}

MouseExtent session_mouse_extent(Workspace *workspace, int64_t session)
{
    return read_extent(workspace, "session.mouse_extent", value_int(session));
}

MouseExtent participant_mouse_extent(Workspace *workspace, const char *participant)
{
    return read_extent(workspace, "participant.extent", value_text(participant));
}

char *session_full_name(Workspace *workspace, int64_t session)
{
    return query_string(workspace, "session.full_name", VALUES(value_int(session)));
}

bool session_exists(Workspace *workspace, const char *reference)
{
    return query_number(workspace, "sessions.named", VALUES(value_text(reference))) != 0;
}

bool participant_exists(Workspace *workspace, const char *participant)
{
    return query_number(workspace, "participant.exists", VALUES(value_text(participant))) > 0;
}

void participants_visit(Workspace *workspace, void (*visit)(const char *participant, void *data),
                        void *data)
{
    g_auto(Query) row = query_start(workspace, "participants.all", NO_VALUES);
    while (query_next(&row))
        visit(query_text(&row, 0), data);
}

GPtrArray *session_names(Workspace *workspace, const char *prefix)
{
    return query_strings(workspace, "sessions.names", VALUES(value_text(prefix)));
}

GPtrArray *task_names(Workspace *workspace, const char *prefix)
{
    return query_strings(workspace, "sessions.tasks", VALUES(value_text(prefix)));
}

GPtrArray *saved_model_names(Workspace *workspace, const char *prefix)
{
    return query_strings(workspace, "models.names", VALUES(value_text(prefix)));
}

WorkspaceTotals workspace_totals(Workspace *workspace)
{
    enum { SESSIONS, PARTICIPANTS, EVENTS };
    g_auto(Query) row = query_start(workspace, "workspace.totals", NO_VALUES);
    if (!query_next(&row))
        return (WorkspaceTotals){0};
    return (WorkspaceTotals){(uint64_t)query_int(&row, SESSIONS),
                             (uint64_t)query_int(&row, PARTICIPANTS),
                             (uint64_t)query_int(&row, EVENTS)};
}

bool workspace_has_simulated(Workspace *workspace)
{
    return query_number(workspace, "workspace.has_simulated", NO_VALUES);
}

uint64_t workspace_simulated_count(Workspace *workspace)
{
    return (uint64_t)query_number(workspace, "workspace.simulated", NO_VALUES);
}
