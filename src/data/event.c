#include "data/event.h"

#include "data/value.h"
#include "data/visit.h"

static const char *const kind_names[EVENT_KINDS] = {[EVENT_KEY_DOWN] = "keydown",
                                                    [EVENT_KEY_UP] = "keyup",
                                                    [EVENT_MOUSE_MOVE] = "mousemove",
                                                    [EVENT_MOUSE_DOWN] = "mousedown",
                                                    [EVENT_MOUSE_UP] = "mouseup",
                                                    [EVENT_CLICK] = "click",
                                                    [EVENT_SCROLL] = "scroll",
                                                    [EVENT_ACTION] = "action",
                                                    [EVENT_GAZE] = "gaze"};

void timeline_free(Timeline *timeline)
{
    g_string_chunk_free(timeline->strings);
    g_free(timeline->events);
    g_free(timeline);
}

static int compare_times(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return ORDER(((const Event *)a)->time_us, ((const Event *)b)->time_us);
}

bool timeline_sort(Timeline *timeline)
{
    size_t sorted = 1;
    while (sorted < timeline->count &&
           timeline->events[sorted - 1].time_us <= timeline->events[sorted].time_us)
        sorted++;
    if (sorted >= timeline->count)
        return false;
    g_qsort_with_data(timeline->events, (int)timeline->count, sizeof(Event), compare_times, NULL);
    return true;
}

const char *event_kind_name(EventKind kind)
{
    return kind_names[kind];
}

EventKind event_kind_from_name(const char *name)
{
    EventKind kind = 0;
    while (kind < EVENT_KINDS && strcmp(name, kind_names[kind]) != 0)
        kind++;
    return kind;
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
    while (next < events + count && !event_is_logged_action(next))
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
