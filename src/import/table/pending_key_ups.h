/* The keys that are still down, in a table whose rows are whole keystrokes. Each key-up waits
 * here for its turn, so that a session's events reach the sink in order of time and need no
 * sorting. */
#pragma once

#include "import/event_sink.h"

typedef struct {
    EventSink *sink;
    PendingSession *session;
    GArray *waiting; /* of Event, the latest first; they own their names */
} PendingKeyUps;

void key_ups_init(PendingKeyUps *key_ups, EventSink *sink);
void key_ups_clear(PendingKeyUps *key_ups);

/* Call this before adding an event at `time_us`: it adds the key-ups that are due by then. A
 * change of session, or a NULL one, adds them all. */
void key_ups_flush_until(PendingKeyUps *key_ups, PendingSession *pending, int64_t time_us);
/* Schedules the key-up of a key that has just gone down. */
void key_ups_schedule(PendingKeyUps *key_ups, const Event *press, int64_t time_us);
