/* Parses a run of atoms into gestures, the things that a person would say they did: typed a
 * word, deleted three characters, dragged from one quadrant to another. Descriptions and
 * summaries are both worded from gestures. */
#pragma once

#include "lexicon/atoms.h"

typedef enum {
    GESTURE_TYPE,     /* `text`, of `count` characters */
    GESTURE_DELETE,   /* `count` characters */
    GESTURE_SHORTCUT, /* `text`, such as "Ctrl+S", `count` times */
    GESTURE_PRESS,    /* the key `text`, `count` times */
    GESTURE_HOLD,     /* the modifier `text`, repeating `count` times, with no key */
    GESTURE_RELEASE,  /* the keys `text`, pressed before the run */
    GESTURE_AIM,      /* `count` small moves */
    GESTURE_MOVE,     /* `count` moves, some of them fast or far */
    GESTURE_CLICK,    /* `count` times */
    GESTURE_DRAG,
    GESTURE_BUTTON_DOWN, /* and not up again within the run */
    GESTURE_BUTTON_UP,
    GESTURE_ACTION, /* the atom `text`, `count` times */
    GESTURE_END,
} GestureKind;

typedef struct {
    GestureKind kind;
    size_t count;
    GString *text;
    uint8_t from, to; /* for the mouse: quadrants, as an Atom's `area` */
    bool aimed;       /* small moves led to this click or drag */
} Gesture;

/* An array of Gesture, never empty unless `count` is 0. The caller frees it. */
GArray *gestures_read(const Atom *atoms, size_t count);
