/* What a log records: input events (keys, mouse, scrolls), actions on a user interface, and gaze
 * samples. One Event type holds all of them, and a Timeline holds one session's events. */
#pragma once

#include "util/error.h"

#include <math.h>

#define NO_TIME INT64_MAX
/* An earlier time counts from the start of a recording, and is no date. */
#define YEAR_1980_US ((int64_t)315532800 * G_USEC_PER_SEC)
#define YEAR_2200_US ((int64_t)7258118400 * G_USEC_PER_SEC) /* a later one has another epoch */
#define UNKNOWN_PARTICIPANT "unknown"
#define MAX_COORDINATE 30000 /* pixels: a position beyond this is a placeholder */

/* Workspaces store these numbers. */
typedef enum {
    EVENT_KEY_DOWN,
    EVENT_KEY_UP,
    EVENT_MOUSE_MOVE,
    EVENT_MOUSE_DOWN,
    EVENT_MOUSE_UP,
    EVENT_CLICK,
    EVENT_SCROLL,
    EVENT_ACTION,
    EVENT_GAZE,
    EVENT_KINDS,
} EventKind;

/* The streams that a session can mix. */
typedef enum {
    CHANNEL_KEYS,
    CHANNEL_MOUSE,
    CHANNEL_SCROLL,
    CHANNEL_ACTIONS,
    CHANNEL_GAZE,
    CHANNELS,
} Channel;

/* What a mouse button was aimed at, in pixels. Unknown unless `size` is positive. */
typedef struct {
    float size;
    float x, y; /* of its centre, or NaN */
} ClickTarget;

/* An event borrows its strings; an absent one is NULL. */
typedef struct {
    int64_t time_us; /* or NO_TIME */
    double x, y;     /* pixels, or NaN */
    EventKind kind;
    const char *name;  /* a key, button, scroll direction, command or operation */
    const char *role;  /* the kind of UI element acted on */
    const char *label; /* the text on that element */
    const char *value; /* what was typed or chosen there */
    ClickTarget target;
    uint32_t file;          /* the import that a stored event came from; otherwise 0 */
    const char *properties; /* see data/properties.h */
} Event;

/* Copies `text`, which may be NULL, into `strings`. */
static inline const char *string_chunk_copy(GStringChunk *strings, const char *text)
{
    return text ? g_string_chunk_insert(strings, text) : NULL;
}

/* A copy of the event whose strings are in `strings`. */
static inline Event event_copy(const Event *event, GStringChunk *strings)
{
    Event copy = *event;
    copy.name = string_chunk_copy(strings, event->name);
    copy.role = string_chunk_copy(strings, event->role);
    copy.label = string_chunk_copy(strings, event->label);
    copy.value = string_chunk_copy(strings, event->value);
    copy.properties = string_chunk_copy(strings, event->properties);
    return copy;
}

/* Both ends are included. */
typedef struct {
    int64_t first_us, last_us;
} TimeSpan;

static inline bool time_is_date(int64_t time_us)
{
    return time_us >= YEAR_1980_US && time_us < YEAR_2200_US;
}

/* The milliseconds from one event to another; NaN if either has no time. */
static inline double ms_between(const Event *from, const Event *to)
{
    return from->time_us == NO_TIME || to->time_us == NO_TIME
               ? NAN
               : (double)(to->time_us - from->time_us) / 1000;
}

/* The part of the plane that counts as the screen. */
typedef struct {
    double left, top, width, height;
} ScreenBounds;

/* A coordinate as a fraction of the screen's width or height; 0 if the size is unknown. */
static inline double screen_normalise_x(ScreenBounds screen, double x)
{
    return screen.width > 0 ? (x - screen.left) / screen.width : 0;
}

static inline double screen_normalise_y(ScreenBounds screen, double y)
{
    return screen.height > 0 ? (y - screen.top) / screen.height : 0;
}

/* The bounding box of the mouse's positions, in pixels. All four are NaN if there are none. */
typedef struct {
    double x_min, x_max, y_min, y_max;
} MouseExtent;

#define NO_MOUSE_EXTENT ((MouseExtent){NAN, NAN, NAN, NAN})

/* One session's events in order, with their strings. */
typedef struct {
    Event *events;
    size_t count;
    GStringChunk *strings;
} Timeline;

void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

static inline bool events_have_kind(const Event *events, size_t count, EventKind kind)
{
    for (size_t i = 0; i < count; i++)
        if (events[i].kind == kind)
            return true;
    return false;
}

/* Sorts the events by time, keeping the order of ties, with those that have no time last. Returns
 * whether any moved. */
bool timeline_sort(Timeline *timeline);

const char *event_kind_name(EventKind kind);
/* The inverse of event_kind_name(); EVENT_KINDS for any other name. */
EventKind event_kind_from_name(const char *name);

static inline Channel event_channel(EventKind kind)
{
    static const Channel channels[EVENT_KINDS] = {
        [EVENT_KEY_DOWN] = CHANNEL_KEYS,    [EVENT_KEY_UP] = CHANNEL_KEYS,
        [EVENT_MOUSE_MOVE] = CHANNEL_MOUSE, [EVENT_MOUSE_DOWN] = CHANNEL_MOUSE,
        [EVENT_MOUSE_UP] = CHANNEL_MOUSE,   [EVENT_CLICK] = CHANNEL_MOUSE,
        [EVENT_SCROLL] = CHANNEL_SCROLL,    [EVENT_ACTION] = CHANNEL_ACTIONS,
        [EVENT_GAZE] = CHANNEL_GAZE};
    return channels[kind];
}

static inline bool event_is_mouse_button(EventKind kind)
{
    return kind == EVENT_MOUSE_DOWN || kind == EVENT_MOUSE_UP || kind == EVENT_CLICK;
}

/* Whether the action was done to a UI element, as opposed to being a named command. */
bool event_has_element(const Event *event);
/* Whether events[index] types a text into a field that the next action goes on editing, as when
 * a logger reports the field after every key. */
bool action_is_partial_input(const Event *events, size_t count, size_t index);
/* Whether this key name is what a browser reports while an input method takes the key. */
static inline bool key_is_placeholder(const char *key)
{
    return g_str_equal(key, "Process") || g_str_equal(key, "Code229") ||
           g_str_equal(key, "Unidentified");
}
/* Whether this key name puts a character into a text. */
bool key_is_printable(const char *key);
