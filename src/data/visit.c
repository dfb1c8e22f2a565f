#include "data/visit.h"

bool timeline_has_logged_actions(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        if (event_is_logged_action(&timeline->events[i]))
            return true;
    return false;
}

void timeline_hide_visits(Timeline *timeline)
{
    bool has_actions = timeline_has_logged_actions(timeline);
    for (size_t i = 0; has_actions && i < timeline->count; i++) {
        Event *event = &timeline->events[i];
        if (event_is_visit(event))
            *event = (Event){event->time_us, NAN, NAN, EVENT_GAZE, .file = event->file};
    }
}
