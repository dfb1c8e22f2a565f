#include "data/event.h"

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

EventKind event_kind_from_name(const char *name)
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

bool action_is_partial_input(const Event *events, size_t count, size_t index)
{
    const Event *action = &events[index];
    if (!event_has_element(action) || !g_str_equal(action->name, "type") || !action->value)
        return false;
    const Event *next = action + 1;
    while (next < events + count && next->kind != EVENT_ACTION)
        next++;
    if (next == events + count || !g_str_equal(next->name, "type") ||
        g_strcmp0(next->label, action->label) != 0 || g_strcmp0(next->role, action->role) != 0)
        return false;
    return !next->value || g_str_has_prefix(next->value, action->value) ||
           g_str_has_prefix(action->value, next->value);
}

bool key_is_printable(const char *key)
{
    return (*key && *g_utf8_next_char(key) == '\0') || g_str_equal(key, "Space");
}
