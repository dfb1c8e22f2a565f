/* Activities and actions in words. The caller frees every string. */
#pragma once

#include "lexicon/atoms.h"

/* Plain words: `type "the "`, `shortcut Ctrl+S`, `aim and click, bottom left`. */
char *describe_atoms(const Atom *atoms, size_t count);
/* The atoms themselves, short enough for a screen: `Ctrl↓ s↓ s↑ Ctrl↑`, `aim↖×16 press↖`. */
char *abbreviate_atoms(const Atom *atoms, size_t count);
/* The characters that the atoms' keys would write, whichever modifiers are held. A key that only
 * comes up counts as well, since it gives away as much. */
char *printable_keys(const Atom *atoms, size_t count);

/* An action as a sentence: `Type text "Oslo" into searchbox with text "Search" on it`. */
char *describe_action(const Event *action);
/* The same in a few words: `type "Oslo" into Search`. */
char *abbreviate_action(const Event *action);
