/* Keys that are still down, in a table that has a row a keystroke. A release waits here for its
 * turn, so that a session's events come out in order of time. */
#pragma once

#include "import/collector.h"

typedef struct {
    Collector *collector;
    Draft *draft;
    GArray *waiting; /* of Event, the latest first; they own their names */
} Releases;

void releases_init(Releases *releases, Collector *collector);
void releases_clear(Releases *releases);

/* Before an event at this time, adds those that are due. A NULL draft ends them all. */
void releases_reach(Releases *releases, Draft *draft, int64_t time_us);
/* Of the key that has just gone down. */
void releases_expect(Releases *releases, const Event *press, int64_t time_us);
