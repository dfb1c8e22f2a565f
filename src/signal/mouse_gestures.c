#include "signal/mouse_gestures.h"

#include "util/text.h"

#define MIN_STEP 0.005 /* of the screen's diagonal: less than this from the last step is jitter */
#define MIN_TURN_COSINE 0.5 /* a step more than 60 degrees off a stroke starts another */
#define MIN_REST_MS 300
#define NO_EVENT SIZE_MAX

typedef struct {
    const Event *events;
    double diagonal; /* in pixels */
    GArray *gestures;
    double x, y;         /* where the last step ended; NaN before the first position */
    size_t last_active;  /* the last step, press, release or scroll */
    MouseGesture stroke; /* in progress, unless its `first` is NO_EVENT */
    size_t press;        /* of the button that is down, or NO_EVENT */
    bool dragged;        /* there has been a step since that press */
} Segmenter;

MouseButton mouse_button_named(const char *name)
{
    if (!name || word_in_list(name, "left 0"))
        return BUTTON_LEFT;
    return word_in_list(name, "right 2") ? BUTTON_RIGHT : BUTTON_OTHER;
}

unsigned direction_of(double dx, double dy)
{
    return (unsigned)lround(DIRECTIONS + 4 / G_PI * atan2(dy, dx)) % DIRECTIONS;
}

const char *direction_name(unsigned direction)
{
    static const char *const names[DIRECTIONS] = {
        "right", "down and right", "down", "down and left",
        "left",  "up and left",    "up",   "up and right"};
    return names[direction % DIRECTIONS];
}

bool mouse_press_is_released(const Event *events, size_t count, size_t press)
{
    size_t next = press + 1;
    while (next < count && events[next].kind != EVENT_MOUSE_DOWN &&
           events[next].kind != EVENT_MOUSE_UP)
        next++;
    return next < count && events[next].kind == EVENT_MOUSE_UP;
}

static MouseGesture *last_gesture(const Segmenter *segmenter)
{
    GArray *gestures = segmenter->gestures;
    return gestures->len ? &g_array_index(gestures, MouseGesture, gestures->len - 1) : NULL;
}

static void add(Segmenter *segmenter, MouseGesture gesture)
{
    if (last_gesture(segmenter)) /* a click may enclose a scroll */
        gesture.first = MAX(gesture.first, last_gesture(segmenter)->first);
    g_array_append_val(segmenter->gestures, gesture);
}

static void end_stroke(Segmenter *segmenter)
{
    if (segmenter->stroke.first != NO_EVENT)
        add(segmenter, segmenter->stroke);
    segmenter->stroke.first = NO_EVENT;
}

/* Adds a rest if the mouse was idle for long enough before this event. */
static void end_idling(Segmenter *segmenter, size_t index)
{
    size_t since = segmenter->last_active;
    double idle_ms = ms_between(&segmenter->events[since], &segmenter->events[index]);
    segmenter->last_active = index;
    if (isnan(idle_ms) || idle_ms < MIN_REST_MS)
        return;
    end_stroke(segmenter);
    add(segmenter, (MouseGesture){MOUSE_REST, since, index, .duration_ms = idle_ms});
}

static void move_to(Segmenter *segmenter, const Event *event)
{
    if (isnan(event->x + event->y))
        return;
    segmenter->x = event->x;
    segmenter->y = event->y;
}

/* Any event's position counts, since a log may have no moves between its clicks. */
static void read_position(Segmenter *segmenter, size_t index)
{
    const Event *event = &segmenter->events[index];
    if (isnan(segmenter->x))
        move_to(segmenter, event);
    double dx = (event->x - segmenter->x) / segmenter->diagonal;
    double dy = (event->y - segmenter->y) / segmenter->diagonal;
    if (!isfinite(dx + dy) || hypot(dx, dy) < MIN_STEP)
        return;
    end_idling(segmenter, index);
    MouseGesture *stroke = &segmenter->stroke;
    if (stroke->dx * dx + stroke->dy * dy <
        MIN_TURN_COSINE * hypot(dx, dy) * hypot(stroke->dx, stroke->dy))
        end_stroke(segmenter);
    if (stroke->first == NO_EVENT)
        *stroke = (MouseGesture){.kind = segmenter->press == NO_EVENT ? MOUSE_STROKE : MOUSE_DRAG,
                                 .first = index};
    stroke->last = index;
    stroke->dx += dx;
    stroke->dy += dy;
    segmenter->dragged = true;
    move_to(segmenter, event);
}

static void read_press(Segmenter *segmenter, size_t index, bool is_released)
{
    end_idling(segmenter, index);
    end_stroke(segmenter);
    move_to(segmenter, &segmenter->events[index]);
    segmenter->dragged = false;
    if (is_released)
        segmenter->press = index;
    else
        add(segmenter,
            (MouseGesture){MOUSE_CLICK, index, index, .name = segmenter->events[index].name});
}

static void read_release(Segmenter *segmenter, size_t index)
{
    end_stroke(segmenter);
    if (!segmenter->dragged)
        add(segmenter, (MouseGesture){MOUSE_CLICK, segmenter->press, index,
                                      .name = segmenter->events[segmenter->press].name});
    move_to(segmenter, &segmenter->events[index]);
    segmenter->press = NO_EVENT;
    segmenter->last_active = index;
}

static void read_scroll(Segmenter *segmenter, size_t index)
{
    end_idling(segmenter, index);
    end_stroke(segmenter);
    const char *direction = segmenter->events[index].name;
    MouseGesture *last = last_gesture(segmenter);
    if (last && last->kind == MOUSE_SCROLL && g_strcmp0(last->name, direction) == 0)
        last->last = index;
    else
        add(segmenter, (MouseGesture){MOUSE_SCROLL, index, index, .name = direction});
}

GArray *mouse_gestures(const Event *events, size_t count, ScreenBounds screen)
{
    Segmenter segmenter = {.events = events,
                           .diagonal = hypot(screen.width, screen.height),
                           .gestures = g_array_new(false, false, sizeof(MouseGesture)),
                           .x = NAN,
                           .y = NAN,
                           .stroke.first = NO_EVENT,
                           .press = NO_EVENT};
    /* In a log with presses, the clicks only repeat them. */
    bool has_presses = events_have_kind(events, count, EVENT_MOUSE_DOWN);
    size_t last = NO_EVENT;
    for (size_t i = 0; i < count; i++) {
        EventKind kind = events[i].kind;
        if (event_channel(kind) != CHANNEL_MOUSE && kind != EVENT_SCROLL)
            continue;
        if (last == NO_EVENT)
            segmenter.last_active = i;
        last = i;
        if (kind == EVENT_SCROLL) { /* its position may be the page's, and not the mouse's */
            read_scroll(&segmenter, i);
            continue;
        }
        read_position(&segmenter, i);
        if (kind == EVENT_MOUSE_DOWN)
            read_press(&segmenter, i, mouse_press_is_released(events, count, i));
        else if (kind == EVENT_CLICK && !has_presses)
            read_press(&segmenter, i, false);
        else if (kind == EVENT_MOUSE_UP && segmenter.press != NO_EVENT)
            read_release(&segmenter, i);
    }
    end_stroke(&segmenter);
    if (last != NO_EVENT)
        end_idling(&segmenter, last);
    return segmenter.gestures;
}
