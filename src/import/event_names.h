/* Turns the many spellings that loggers have for keys, buttons, events and operations into the
 * one spelling that a workspace stores. Each function searches a list, so a caller with many
 * rows caches the results. */
#pragma once

#include "data/event.h"

/* The DOM name of a key: letters in lower case, left and right alike, the keypad like the rest.
 * `is_code` says that even one digit is a Windows or JavaScript key code. An unknown name stays as
 * it is, less any spaces. The caller frees the result. */
char *key_canonical(const char *spelling, bool is_code);

/* A key code up to 255, written as 65, 65.0 or <65>; otherwise -1. */
int key_number(const char *spelling);
/* The key that writes this character, whose code "keypress" events give. The caller frees the
 * name. */
char *key_from_character(gunichar character);

/* "left", "right" or "middle" for any spelling of one of those buttons; otherwise NULL. */
const char *button_canonical(const char *spelling);

/* What the name of an event says about the row that has it. */
typedef enum {
    EVENT_NAME_UNKNOWN,
    EVENT_NAME_INPUT,           /* "keydown": only an input logger writes this */
    EVENT_NAME_INPUT_OR_ACTION, /* "click", "move": an input event, or the name of an action */
    EVENT_NAME_KEY_OR_BUTTON,   /* "down", "released": of a key (the kind given) or of a button */
    EVENT_NAME_KEYSTROKE,       /* "keypress": a whole keystroke */
    EVENT_NAME_KEY_STATE, /* Linux's EV_KEY: the value is 0 for a release, and the key may be a
                             button */
} EventNameKind;

typedef enum { FOCUS_STAYS, FOCUS_ENTERS, FOCUS_LEAVES } FocusChange;

/* A browser's families of events for presses and movements. */
typedef enum { FAMILY_NONE, FAMILY_MOUSE, FAMILY_POINTER, FAMILY_TOUCH } PointerFamily;

typedef struct {
    EventNameKind category;
    EventKind kind;
    const char *name;  /* a button or direction in the name, as in "leftclick"; or NULL */
    FocusChange focus; /* what an event of unknown category does to the row's element */
    PointerFamily family;
    const char *key_coder; /* the system that has this name, if its key codes are not Windows' */
} EventName;

EventName event_name_parse(const char *spelling);

static inline bool event_name_is_of_key(EventName name)
{
    return name.category != EVENT_NAME_UNKNOWN &&
           (name.kind == EVENT_KEY_DOWN || name.kind == EVENT_KEY_UP);
}

/* The operation on a UI element, in lower case: "click", "type", "select", "hover" or another.
 * The caller frees it. */
char *operation_canonical(const char *spelling);
