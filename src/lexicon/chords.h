/* Keys with the modifiers that are held. */
#pragma once

#include "lexicon/atoms.h"

enum { SHIFT = 1, CONTROL = 2, ALT = 4, META = 8 };

/* One of those, or 0 for any other key. */
unsigned modifier_named(const char *key);
bool chord_is_shortcut(unsigned held, const char *key);
/* "Ctrl+S", "Shift+Left". The caller frees it. */
char *chord_name(unsigned held, const char *key);

/* A key log as actions: each press of a key that is no modifier, named as the key or, unless that
 * only types, as its chord. */
Spelling *keystrokes_spell(const Timeline *timeline);
