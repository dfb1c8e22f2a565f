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
    GESTURE_RELEASE,  /* the key `text`, pressed before the run, which it opens */
    GESTURE_REST,     /* `count` samples, of which most or some are in one place */
    GESTURE_AIM,      /* `count` slow moves within a quadrant */
    GESTURE_MOVE,     /* `count` moves, some of them fast or far */
    GESTURE_CLICK,    /* `count` times */
    GESTURE_DRAG,
    GESTURE_BUTTON_DOWN, /* and not up again within the run */
    GESTURE_BUTTON_UP,
    GESTURE_ACTION,     /* the atom `text`, `count` times */
    GESTURE_MOUSE_ATOM, /* the gesture atom `text` (see gesture_atoms.h), `count` times */
    GESTURE_END,
} GestureKind;

typedef struct {
    GestureKind kind;
    size_t count;
    GString *text;
    uint8_t from, to;    /* for the mouse: quadrants, as an Atom's `area` */
    bool aimed;          /* slow moves led to this click or drag */
    bool slow;           /* all the moves are Pinpoints */
    Stillness stillness; /* of a rest */
    /* For keys: */
    bool shifted;            /* Shift was held for characters that do not show it, such as "1" */
    bool auto_repeat;        /* a key went down again without coming up */
    bool rollover;           /* a key went down before the one before it came up */
    const char *rolled_from; /* a key from before the run that was still down, or NULL */
} Gesture;

/* An array of Gesture, never empty unless `count` is 0. The caller frees it. */
GArray *gestures_read(const Atom *atoms, size_t count);
