/* Appends events to sessions in bulk, inside a write transaction. The sessions may take turns:
 * events are held back and grouped into blocks (event_block.h), up to some megabytes.
 *
 * Call event_writer_add() for each event, and event_writer_flush() before anything reads them. A
 * failure sticks to the workspace. */
#pragma once

#include "data/event.h"
#include "store/workspace.h"

typedef struct EventWriter EventWriter;

/* The end of one session, to which events are appended. It must stay where it is until the next
 * flush. Set the first two members, and the rest to 0. */
typedef struct {
    int64_t session;
    uint32_t steps; /* the events that the session has */
    uint32_t block; /* the writer's unfinished block for the session, from 1 */
} EventStream;

/* `file` is the import that the events come from, unless an event names its own. */
EventWriter *event_writer_new(Workspace *workspace, int64_t file);
/* Discards whatever has not been flushed. */
void event_writer_free(EventWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventWriter, event_writer_free)

/* Copies the event. */
void event_writer_add(EventWriter *writer, EventStream *stream, const Event *event);
void event_writer_flush(EventWriter *writer);
