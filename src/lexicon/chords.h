/* Chords: keys together with the modifiers that are held. A set of modifiers is a mask of these
 * bits. */
#pragma once

#include "lexicon/atoms.h"

enum { MODIFIER_SHIFT = 1, MODIFIER_CONTROL = 2, MODIFIER_ALT = 4, MODIFIER_META = 8 };

/* The key's MODIFIER_ bit, or 0 if it is not a modifier. */
unsigned modifier_named(const char *key);
/* Whether the key gives a command, and does not type, while these modifiers are held. */
bool chord_is_shortcut(unsigned held, const char *key);
/* "Ctrl+S", "Shift+Left". The caller frees it. */
char *chord_name(unsigned held, const char *key);

/* The modifiers that are down at some point of a key log. Starts as zero. */
typedef struct {
    unsigned held;
    const Event *previous; /* the last key event */
} HeldModifiers;

/* Takes the log's next event. Returns whether that presses a key which is no modifier. */
bool modifiers_follow(HeldModifiers *modifiers, const Event *event);

/* A key log as actions: one for each press of a key that is not a modifier. It is named as its
 * chord or, if it only types, as the key. The caller frees the result. */
AtomSequence *keystrokes_from_events(const Timeline *timeline);
