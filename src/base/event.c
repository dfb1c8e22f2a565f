#include "base/event.h"

static const struct {
    const char *name;
    Channel channel;
} kinds[EVENT_KINDS] = {
    [EVENT_KEY_DOWN] = {"keydown", CHANNEL_KEYS},
    [EVENT_KEY_UP] = {"keyup", CHANNEL_KEYS},
    [EVENT_MOUSE_MOVE] = {"mousemove", CHANNEL_MOUSE},
    [EVENT_MOUSE_DOWN] = {"mousedown", CHANNEL_MOUSE},
    [EVENT_MOUSE_UP] = {"mouseup", CHANNEL_MOUSE},
    [EVENT_CLICK] = {"click", CHANNEL_MOUSE},
    [EVENT_SCROLL] = {"scroll", CHANNEL_SCROLL},
    [EVENT_ACTION] = {"action", CHANNEL_ACTIONS},
    [EVENT_GAZE] = {"gaze", CHANNEL_GAZE},
};

void timeline_free(Timeline *timeline)
{
    g_string_chunk_free(timeline->strings);
    g_free(timeline->events);
    g_free(timeline);
}

const char *event_kind_name(EventKind kind)
{
    return kinds[kind].name;
}

EventKind event_kind_named(const char *name)
{
    EventKind kind = 0;
    while (kind < EVENT_KINDS && strcmp(name, kinds[kind].name) != 0)
        kind++;
    return kind;
}

Channel event_channel(EventKind kind)
{
    return kinds[kind].channel;
}

bool event_has_element(const Event *event)
{
    return event->kind == EVENT_ACTION && (event->role || event->label);
}

bool key_is_printable(const char *key)
{
    return (*key && *g_utf8_next_char(key) == '\0') || g_str_equal(key, "Space");
}
