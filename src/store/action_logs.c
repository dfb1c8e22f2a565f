#include "store/action_logs.h"

#include "store/connection.h"
#include "store/events.h"
#include "store/timeline_buffer.h"

enum { PIECE_BYTES = 256 << 10 }; /* small enough for a processor's cache */

InputCensus input_census(Workspace *workspace)
{
    enum { INPUT, MOUSE_ONLY };
    g_auto(Query) row = query_start(workspace, "input.census", NO_VALUES);
    return query_next(&row) ? (InputCensus){query_int(&row, INPUT), query_int(&row, MOUSE_ONLY)}
                            : (InputCensus){0};
}

/* A scan of the blocks, which goes on from session to session without seeking. */
typedef struct {
    Query blocks;
    bool started;
    int64_t session; /* of the block at hand; INT64_MAX after the last */
} BlockCursor;

static void next_block(BlockCursor *cursor)
{
    cursor->session = query_next(&cursor->blocks) ? query_int(&cursor->blocks, 0) >> 32 : INT64_MAX;
}

static void read_session(Workspace *workspace, BlockCursor *cursor, int64_t session,
                         TimelineBuffer *buffer)
{
    if (!cursor->started || cursor->session < session) {
        query_end(&cursor->blocks);
        cursor->blocks =
            query_start(workspace, "event_blocks.from", VALUES(value_int(event_id(session, 1))));
        cursor->started = true;
        next_block(cursor);
    }
    for (; cursor->session == session; next_block(cursor))
        timeline_append_block(buffer, &cursor->blocks);
}

void sessions_visit_events(Workspace *workspace, bool all_events, SessionVisitor *visit, void *data)
{
    enum { ID, PARTICIPANT, ACTIONS, MAX_STRING_BYTES = 1 << 16 };
    Timeline timeline = {.strings = g_string_chunk_new(2 * (size_t)MAX_STRING_BYTES)};
    TimelineBuffer buffer = {.timeline = &timeline};
    BlockCursor cursor = {0};
    g_auto(Query) row = query_start(workspace, "sessions.participants", NO_VALUES);
    while (query_next(&row)) {
        timeline.count = 0;
        if (buffer.string_bytes > MAX_STRING_BYTES) {
            g_string_chunk_clear(timeline.strings);
            buffer.string_bytes = 0;
        }
        if (all_events || query_int(&row, ACTIONS) > 0)
            read_session(workspace, &cursor, query_int(&row, ID), &buffer);
        if (workspace->failure)
            break;
        visit(query_int(&row, ID), query_text(&row, PARTICIPANT), &timeline, data);
        job_advance(workspace->job, 1);
    }
    query_end(&cursor.blocks);
    g_free(timeline.events);
    g_string_chunk_free(timeline.strings);
}

GBytes *action_log_array_load(Workspace *workspace, int array)
{
    size_t size = (size_t)query_number(workspace, "action_log.size", VALUES(value_int(array)));
    g_autofree char *bytes = g_malloc(size + 1);
    size_t read = 0;
    bool found = false;
    g_auto(Query) row = query_start(workspace, "action_log.get", VALUES(value_int(array)));
    while (query_next(&row)) {
        Value piece = query_value(&row, 0);
        if (piece.type != VALUE_BLOB || piece.size > size - read)
            return NULL;
        memcpy(bytes + read, piece.blob, piece.size);
        read += piece.size;
        found = true;
    }
    return found && read == size ? g_bytes_new_take(g_steal_pointer(&bytes), size) : NULL;
}

void action_log_array_store(Workspace *workspace, int array, GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    for (size_t at = 0; at == 0 || at < size; at += PIECE_BYTES)
        query_run(workspace, "action_log.add",
                  VALUES(value_int(array), value_count(at / PIECE_BYTES),
                         value_blob(size ? data + at : NULL, MIN(size - at, PIECE_BYTES))));
}

GPtrArray *action_names(Workspace *workspace, const char *prefix)
{
    return query_strings(workspace, "actions.names", VALUES(value_text(prefix)));
}
