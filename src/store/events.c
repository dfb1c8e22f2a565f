#include "store/events.h"

#include "data/properties.h"
#include "store/connection.h"
#include "store/event_block.h"
#include "store/event_writer.h"
#include "store/timeline_buffer.h"

void timeline_append_block(TimelineBuffer *buffer, const Query *row)
{
    enum { ID, FILE_ID, STEPS, BASE_US, EVENTS };
    Timeline *timeline = buffer->timeline;
    size_t steps = (size_t)CLAMP(query_int(row, STEPS), 0, MAX_BLOCK_EVENTS);
    if (timeline->count + steps > buffer->room) {
        buffer->room = 2 * timeline->count + steps;
        timeline->events = g_renew(Event, timeline->events, buffer->room);
    }
    BlockOrigin origin = {query_int(row, BASE_US), query_int(row, FILE_ID)};
    const char *text = query_text(row, EVENTS);
    size_t length = text ? strlen(text) : 0;
    buffer->string_bytes += length;
    if (steps > 0 && text &&
        event_block_read(g_string_chunk_insert_len(timeline->strings, text, (gssize)length), origin,
                         timeline->events + timeline->count, steps))
        timeline->count += steps;
    else if (!row->workspace->failure)
        fail(&row->workspace->failure, "%s: the events of session %" G_GINT64_FORMAT " are damaged",
             row->workspace->path, query_int(row, ID) >> 32);
}

Timeline *events_load(Workspace *workspace, int64_t session, uint64_t kept)
{
    TimelineBuffer buffer = {.timeline = g_new0(Timeline, 1)};
    buffer.timeline->strings = g_string_chunk_new(512);
    g_auto(Query) row = query_start(
        workspace, "event_blocks.between",
        VALUES(value_int(event_id(session, kept + 1)), value_int(event_id(session, UINT32_MAX))));
    while (!workspace->failure && query_next(&row))
        timeline_append_block(&buffer, &row);
    return buffer.timeline;
}

void events_delete(Workspace *workspace, int64_t session, uint64_t kept)
{
    query_run(workspace, "event_blocks.delete", VALUES(value_int(session), value_count(kept)));
}

void events_store(Workspace *workspace, int64_t session, uint64_t kept, const Event *events,
                  size_t count)
{
    events_delete(workspace, session, kept);
    if (count == 0)
        return;
    g_autoptr(EventWriter) writer = event_writer_new(workspace, events[count / 2].file);
    EventStream stream = {.session = session, .steps = (uint32_t)kept};
    for (size_t i = 0; i < count; i++)
        event_writer_add(writer, &stream, &events[i]);
    event_writer_flush(writer);
}

uint64_t events_count(Workspace *workspace, int64_t session)
{
    return (uint64_t)query_number(workspace, "event_blocks.last_step", VALUES(value_int(session)));
}

void events_sort(Workspace *workspace, int64_t session)
{
    g_autoptr(Timeline) timeline = events_load(workspace, session, 0);
    if (timeline_sort(timeline))
        events_store(workspace, session, 0, timeline->events, timeline->count);
}

GPtrArray *events_property_keys(Workspace *workspace, int64_t session)
{
    return query_strings(workspace, session ? "session.property_keys" : "property_keys.all",
                         VALUES(value_int(session)));
}

GPtrArray *file_property_keys(Workspace *workspace, int64_t file)
{
    return query_strings(workspace, "file.property_keys", VALUES(value_int(file)));
}

GPtrArray *property_reader_list(PropertyReader *reader, const Event *event)
{
    if (event->properties && (!reader->keys || reader->file != event->file)) {
        property_reader_clear(reader);
        reader->file = event->file;
        reader->keys = file_property_keys(reader->workspace, event->file);
    }
    g_autoptr(GPtrArray) values = properties_split(event->properties);
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < values->len && i < reader->keys->len; i++) {
        if (!*(const char *)values->pdata[i])
            continue;
        g_ptr_array_add(pairs, g_strdup(reader->keys->pdata[i]));
        g_ptr_array_add(pairs, g_steal_pointer(&values->pdata[i]));
    }
    return pairs;
}

void property_reader_clear(PropertyReader *reader)
{
    g_clear_pointer(&reader->keys, g_ptr_array_unref);
}
