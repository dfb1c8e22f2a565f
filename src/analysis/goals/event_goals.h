/* The goals of sessions of named events, whose names say outright what was done.
 *
 * A session's goal is its last conversion, such as a purchase, or else its last completion. A
 * session with neither may have stopped on the way to one, and then has that goal without reaching
 * it. Otherwise its goal is its last step. Time is linear in the events. */
#pragma once

#include "analysis/search/spans.h"
#include "store/goals.h"

typedef struct {
    uint32_t goal; /* an index into the names; NO_GOAL for a span of UI actions */
    Ending reached;
} EventGoal;

/* Returns an EventGoal for each span, and adds the goals' names to `names`. The caller frees the
 * array. */
EventGoal *event_goals(const Spans *spans, StringTable *names, Job *job);
/* The words of a named event without what was typed, as in "add to cart" or "view /pricing". The
 * caller frees them. */
char *event_goal_name(const Event *action);
