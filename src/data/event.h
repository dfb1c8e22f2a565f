/* What a log records: input events, actions and gaze samples. */
#pragma once

#include "util/error.h"

#include <math.h>

#define NO_TIME INT64_MAX
/* An earlier time counts from the start of a recording, and is no date. */
#define YEAR_1980_US ((int64_t)315532800 * G_USEC_PER_SEC)
#define UNKNOWN_PARTICIPANT "unknown"
#define MAX_COORDINATE 30000 /* pixels: such a place stands for none */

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
} Event;

static inline const char *string_chunk_copy(GStringChunk *strings, const char *text)
{
    return text ? g_string_chunk_insert(strings, text) : NULL;
}

/* With its strings in `strings`. */
static inline Event event_copy(const Event *event, GStringChunk *strings)
{
    Event copy = *event;
    copy.name = string_chunk_copy(strings, event->name);
    copy.role = string_chunk_copy(strings, event->role);
    copy.label = string_chunk_copy(strings, event->label);
    copy.value = string_chunk_copy(strings, event->value);
    return copy;
}

/* NaN if either has no time. */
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

/* A place as a share of the screen. */
static inline double screen_normalise_x(ScreenBounds screen, double x)
{
    return screen.width > 0 ? (x - screen.left) / screen.width : 0;
}

static inline double screen_normalise_y(ScreenBounds screen, double y)
{
    return screen.height > 0 ? (y - screen.top) / screen.height : 0;
}

/* One session's events in order, with their strings. */
typedef struct {
    Event *events;
    size_t count;
    GStringChunk *strings;
} Timeline;

void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

const char *event_kind_name(EventKind kind);
/* The reverse; EVENT_KINDS for any other name. */
EventKind event_kind_from_name(const char *name);
Channel event_channel(EventKind kind);

static inline bool event_is_mouse_button(EventKind kind)
{
    return kind == EVENT_MOUSE_DOWN || kind == EVENT_MOUSE_UP || kind == EVENT_CLICK;
}

/* Whether the action was done to a UI element, as opposed to being a named command. */
bool event_has_element(const Event *event);
/* Whether the action types into a field a text that the next action goes on with, as when a logger
 * reports the field after every key. */
bool action_is_partial_input(const Event *events, size_t count, size_t index);
/* Whether this key name puts a character into a text. */
bool key_is_printable(const char *key);
