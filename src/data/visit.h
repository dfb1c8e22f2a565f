/* A visit to an area of interest is an action that no log gave: it is found from the gaze, and put
 * among the session's events. Its label is the area's name. */
#pragma once

#include "data/event.h"

#define VISIT_NAME "look"
#define VISIT_ROLE "area of interest"

static inline bool event_is_visit(const Event *event)
{
    return event->kind == EVENT_ACTION && event->role && g_str_equal(event->role, VISIT_ROLE) &&
           g_str_equal(event->name, VISIT_NAME);
}

static inline bool event_is_logged_action(const Event *event)
{
    return event->kind == EVENT_ACTION && !event_is_visit(event);
}

bool timeline_has_logged_actions(const Timeline *timeline);

/* For analyses of what someone did, in which a look must not come between two actions. If there are
 * logged actions, each visit becomes a gaze sample without a position, so steps keep their
 * numbers. */
void timeline_hide_visits(Timeline *timeline);
