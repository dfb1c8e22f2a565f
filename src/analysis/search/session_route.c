#include "analysis/search/session_route.h"

#include "analysis/journeys/session_marks.h"
#include "lexicon/describe.h"

SessionRoute session_route_load(const Study *study, const Session *session, uint64_t first_step,
                                uint64_t last_step)
{
    Timeline *timeline = session_timeline(study->workspace, session);
    timeline_name_pages(study->workspace, timeline);
    GArray *actions =
        timeline_actions(timeline, first_step, first_step ? last_step : timeline->count);
    Route route = {session->interface, &g_array_index(actions, Event, 0), actions->len};
    return (SessionRoute){session, first_step, timeline, actions, route};
}

void session_route_clear(SessionRoute *route)
{
    g_clear_pointer(&route->timeline, timeline_free);
    g_clear_pointer(&route->actions, g_array_unref);
}

char *session_route_summary(const Study *study, const SessionRoute *route)
{
    g_autofree char *stored = route->first_step ? NULL : summary_of(study, route->session);
    return stored ? g_strdup(summary_without_site(stored, route->session))
                  : route_summary(&route->route);
}

size_t session_route_step(const SessionRoute *route, const Event *action)
{
    size_t actions_before = (size_t)(action - route->route.steps);
    for (size_t i = MAX(route->first_step, 1) - 1;; i++) {
        if (route->timeline->events[i].kind != EVENT_ACTION)
            continue;
        if (actions_before == 0)
            return i + 1;
        actions_before--;
    }
}

char *session_route_describe(const SessionRoute *route, const Event *action, bool *is_typing)
{
    const Event *steps = route->route.steps;
    *is_typing = key_is_printable(action->name) ||
                 action_is_partial_input(steps, route->route.count, (size_t)(action - steps));
    return abbreviate_action(action);
}
