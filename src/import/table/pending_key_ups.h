/* Keys that are still down, in a table that has a row a keystroke. A release waits here for its
 * turn, so that a session's events come out in order of time. */
#pragma once

#include "import/event_sink.h"

typedef struct {
    EventSink *sink;
    PendingSession *session;
    GArray *waiting; /* of Event, the latest first; they own their names */
} PendingKeyUps;

void key_ups_init(PendingKeyUps *key_ups, EventSink *sink);
void key_ups_clear(PendingKeyUps *key_ups);

/* Before an event at this time, adds those that are due. A NULL draft ends them all. */
void key_ups_flush_until(PendingKeyUps *key_ups, PendingSession *pending, int64_t time_us);
/* Of the key that has just gone down. */
void key_ups_schedule(PendingKeyUps *key_ups, const Event *press, int64_t time_us);
