/* Cuts a mouse's events into gestures: strokes, drags, rests, clicks and scrolls. Some loggers
 * report the mouse only when it moves and others at a fixed rate, so the cuts depend on distance
 * and time, and never on the number of events. docs/methods/vocabulary.md has the thresholds. */
#pragma once

#include "data/event.h"

typedef enum {
    MOUSE_STROKE, /* movement in about one direction */
    MOUSE_DRAG,   /* a stroke with a button down */
    MOUSE_REST,
    MOUSE_CLICK,
    MOUSE_SCROLL, /* steps of the wheel in one direction, without a rest */
    MOUSE_GESTURE_KINDS,
} MouseGestureKind;

typedef struct {
    MouseGestureKind kind;
    size_t first,
        last;      /* indices of its events; `first` never falls from one gesture to the next */
    double dx, dy; /* of a stroke or a drag, as fractions of the screen's diagonal */
    double duration_ms; /* of a rest */
    const char *name;   /* a click's button or a scroll's direction, borrowed; may be NULL */
} MouseGesture;

/* An array of MouseGesture, in order, that the caller frees. Events of other devices are skipped.
 * Costs O(count). */
GArray *mouse_gestures(const Event *events, size_t count, ScreenBounds screen);

/* Whether the next button event after a press is a release. A log loses the release where the
 * press opens a menu of the system. */
bool mouse_press_is_released(const Event *events, size_t count, size_t press);

typedef enum { BUTTON_LEFT, BUTTON_RIGHT, BUTTON_OTHER } MouseButton;

/* `name` is that of an event, and may be NULL. */
MouseButton mouse_button_named(const char *name);

enum { DIRECTIONS = 8 };

/* The nearest of the DIRECTIONS, clockwise from the right, on a screen whose y grows downwards. */
unsigned direction_of(double dx, double dy);
/* "right", "down and right", and so on. */
const char *direction_name(unsigned direction);
