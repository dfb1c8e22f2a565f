/* Signs that someone is stuck: rage clicks, dead clicks, and going back. docs/methods/journeys.md
 * gives the rules. */
#pragma once

#include "data/event.h"

/* Workspaces store these bits. */
typedef enum { MARK_RAGE = 1, MARK_DEAD = 2, MARK_BACK = 4 } Mark;

/* What an event's properties say. */
typedef struct {
    const char *page; /* that the event happened on, or NULL */
    bool dead;        /* the page did not respond to this click */
    bool judged;      /* the log says whether it did */
} EventContext;

/* Which events are a session's clicks: its actions if it has any, or else its presses if it has
 * any, or else EVENT_CLICK. */
EventKind kind_of_clicks(const Event *events, size_t count);
/* Sets the marks of each of a session's events. `contexts` has one for each, or is NULL. Returns
 * which of MARK_RAGE and MARK_DEAD such events can show at all. */
unsigned frustration_mark(const Event *events, const EventContext *contexts, size_t count,
                          uint8_t *marks);
