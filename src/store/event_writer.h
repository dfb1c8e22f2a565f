/* Appends events to the workspace in bulk, inside a write transaction. */
#pragma once

#include "data/event.h"
#include "store/workspace.h"

typedef struct EventWriter EventWriter;

/* The id, in the table `events`, of a session's step. Steps count from 1. A session's events
 * thus lie together and in order, and the table needs no index. */
static inline int64_t event_id(int64_t session, uint64_t step)
{
    return (session << 32) + (int64_t)step;
}

EventWriter *event_writer_new(Workspace *workspace);
void event_writer_free(EventWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventWriter, event_writer_free)

/* Stores each event under its id from event_id(), marked as coming from the import `file`. This
 * is fastest with thousands of events a call. A failure sticks to the workspace. */
void event_writer_add(EventWriter *writer, int64_t file, const int64_t *ids, const Event *events,
                      size_t count);
