#include "store/event_properties.h"

#include "data/properties.h"
#include "store/events.h"
#include "store/query.h"

bool session_has_earlier_property(Workspace *workspace, int64_t session, int64_t file,
                                  const char *key)
{
    return query_number(workspace, "session.has_earlier_property",
                        VALUES(value_int(session), value_int(file), value_text(key)));
}

/* The properties with `value` at `position`, unless there is one there. */
static const char *with_value(const char *properties, size_t position, const char *value,
                              GStringChunk *strings)
{
    g_autoptr(GPtrArray) values = properties_split(properties);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MAX(values->len, position + 1); i++) {
        const char *old = i < values->len ? values->pdata[i] : "";
        properties_append(text, i == position && !*old ? value : old, '.');
    }
    return g_string_chunk_insert(strings, properties_close(text));
}

void events_add_property(Workspace *workspace, EventChoice choice, const char *key,
                         const char *value)
{
    g_autoptr(Timeline) timeline = events_load(workspace, choice.session, 0);
    uint32_t file = 0;
    size_t position = 0; /* of the key among that file's */
    for (size_t i = 0; i < timeline->count; i++) {
        Event *event = &timeline->events[i];
        if ((event->file == choice.file) != choice.of_file)
            continue;
        if (event->file != file)
            position = (size_t)query_number(workspace, "file.add_property_key",
                                            VALUES(value_int(event->file), value_text(key)));
        file = event->file;
        event->properties = with_value(event->properties, position, value, timeline->strings);
    }
    events_store(workspace, choice.session, 0, timeline->events, timeline->count);
}
