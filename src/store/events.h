/* Reads and rewrites the events of a session. They are stored in blocks (event_block.h), so to
 * change some, load them, edit the array, and store them again. Changes must be made inside a write
 * transaction, and leave the session's totals and derived data to the caller. A failure sticks to
 * the workspace. */
#pragma once

#include "data/event.h"
#include "store/workspace.h"

/* The id of a block is that of its first event, so a session's blocks lie together and in order,
 * and their table needs no index. Steps count from 1. */
static inline int64_t event_id(int64_t session, uint64_t step)
{
    return (session << 32) + (int64_t)step;
}

/* In the next three functions, `kept` is a number of first events that they pass over. It is 0, or
 * the number that the session had before some events were appended to it. */

/* The caller frees the timeline. */
Timeline *events_load(Workspace *workspace, int64_t session, uint64_t kept);
/* Puts these events, each of which names its file, in the place of the session's. */
void events_store(Workspace *workspace, int64_t session, uint64_t kept, const Event *events,
                  size_t count);
void events_delete(Workspace *workspace, int64_t session, uint64_t kept);

/* The number of events that the session has. */
uint64_t events_count(Workspace *workspace, int64_t session);
/* Sorts the session's events by time. */
void events_sort(Workspace *workspace, int64_t session);

/* The keys (char *) of the properties that a session's events can have, or with 0, that any can.
 * The caller frees the array. */
GPtrArray *events_property_keys(Workspace *workspace, int64_t session);

/* Those of one file's events, in the order of their values. The caller frees the array. */
GPtrArray *file_property_keys(Workspace *workspace, int64_t file);

/* Gives stored events' properties their keys, which it looks up once for each run of a file's
 * events. Set `workspace`, and the rest to 0. */
typedef struct {
    Workspace *workspace;
    uint32_t file;
    GPtrArray *keys; /* of that file */
} PropertyReader;

/* The event's properties as key, value, key, value ..., in an array that the caller frees. */
GPtrArray *property_reader_list(PropertyReader *reader, const Event *event);
void property_reader_clear(PropertyReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PropertyReader, property_reader_clear)
