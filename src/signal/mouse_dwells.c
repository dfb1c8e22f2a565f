#include "signal/mouse_dwells.h"

enum { RADIUS_PX = 20, MIN_DWELL_MS = 100 };

/* The first mouse event from `step` on that has a position and a time, or the number of events. */
static size_t next_position(const Timeline *timeline, size_t step)
{
    for (; step < timeline->count; step++) {
        const Event *event = &timeline->events[step];
        if (event_channel(event->kind) == CHANNEL_MOUSE && isfinite(event->x + event->y) &&
            event->time_us != NO_TIME)
            break;
    }
    return step;
}

static double distance(const Event *from, const Event *to)
{
    return hypot(to->x - from->x, to->y - from->y);
}

/* An event over steps `first` to `last`, at the position of `last`, which lasts until step
 * `until`. */
static GazeEvent event_between(const Timeline *timeline, GazeKind kind, size_t first, size_t last,
                               size_t until)
{
    const Event *events = timeline->events;
    GazeMetrics metrics = {.duration_ms = ms_between(&events[first], &events[until]),
                           .x = events[last].x,
                           .y = events[last].y,
                           .amplitude = distance(&events[first], &events[last]),
                           .peak_speed = NAN};
    return (GazeEvent){
        kind,   ms_between(events, &events[first]), ms_between(events, &events[last]), first, last,
        metrics};
}

static void add_move(GArray *found, const Timeline *timeline, size_t first, size_t last,
                     size_t until)
{
    GazeEvent move = event_between(timeline, GAZE_SACCADE, first, last, until);
    size_t origin = found->len > 0 ? g_array_index(found, GazeEvent, found->len - 1).last : first;
    move.metrics.amplitude = distance(&timeline->events[origin], &timeline->events[until]);
    move.metrics.dx = move.metrics.x - timeline->events[origin].x;
    move.metrics.dy = move.metrics.y - timeline->events[origin].y;
    g_array_append_val(found, move);
}

GArray *mouse_dwells(const Timeline *timeline)
{
    const Event *events = timeline->events;
    GArray *found = g_array_new(false, false, sizeof(GazeEvent));
    size_t first = next_position(timeline, 0);
    size_t moving = first; /* where the move in progress began */
    size_t last = first;
    while (first < timeline->count) {
        size_t before = last;
        size_t next = first;
        bool pressed = false;
        for (; next < timeline->count && distance(&events[first], &events[next]) <= RADIUS_PX;
             next = next_position(timeline, next + 1)) {
            pressed |= event_is_mouse_button(events[next].kind);
            last = next;
        }
        GazeEvent dwell = event_between(timeline, GAZE_FIXATION, first, last,
                                        next < timeline->count ? next : last);
        if (pressed || dwell.metrics.duration_ms >= MIN_DWELL_MS) {
            if (moving < first)
                add_move(found, timeline, moving, before, first);
            g_array_append_val(found, dwell);
            moving = next;
        }
        first = next;
    }
    if (moving < timeline->count)
        add_move(found, timeline, moving, last, last);
    return found;
}
