/* Keys with the modifiers that are held. */
#pragma once

#include "lexicon/atoms.h"

enum { MODIFIER_SHIFT = 1, MODIFIER_CONTROL = 2, MODIFIER_ALT = 4, MODIFIER_META = 8 };

/* One of those, or 0 for any other key. */
unsigned modifier_named(const char *key);
bool chord_is_shortcut(unsigned held, const char *key);
/* "Ctrl+S", "Shift+Left". The caller frees it. */
char *chord_name(unsigned held, const char *key);

/* A key log as actions: each press of a key that is no modifier, named as the key or, unless that
 * only types, as its chord. */
AtomSequence *keystrokes_from_events(const Timeline *timeline);
