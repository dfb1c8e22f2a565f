/* Replays one session's rrweb records against a DOM for each tab, and gives the sink what the
 * person did. Moves, presses and scrolls are input events; clicks, entries and page loads are
 * actions. What the browser or a script did in consequence is skipped. */
#pragma once

#include "import/event_sink.h"
#include "import/formats/rrweb_records.h"

typedef struct {
    const char *session, *person; /* as the file names them, or NULL */
    const RrwebRecord *records;   /* in order of time */
    size_t count;
    const RrwebLog *log; /* that they belong to */
} Recording;

bool rrweb_replay(const Recording *recording, EventSink *sink, GError **error);
