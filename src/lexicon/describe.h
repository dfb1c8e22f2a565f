/* Describes runs of atoms, and single actions, in words. The caller frees every string. */
#pragma once

#include "lexicon/atoms.h"

/* Plain words: `type "the " with rollover`, `shortcut Ctrl+S`, `aim and click, bottom left`. They
 * say what is so in most of the `occurrences`, which holds the states of `count` atoms for each
 * (const AtomState *). If that is NULL, the words rest on the atoms alone. */
char *describe_atoms(const Atom *atoms, size_t count, const GPtrArray *occurrences);
/* The atoms themselves, short enough for a screen: `Ctrl↓ s↓ s↑ Ctrl↑`, `slow↖×16 press↖`. For
 * the mouse, "slow" is a Pinpoint move, "fast" a Redirection, "lift" a release, and the arrow its
 * quadrant. */
char *abbreviate_atoms(const Atom *atoms, size_t count);
/* The characters of the atoms' keys, whichever modifiers are held, for deciding what to mask. A
 * key that only comes up counts too, since it reveals as much. */
char *printable_keys(const Atom *atoms, size_t count);

/* An action as a sentence: `Type text "Oslo" into searchbox with text "Search" on it`. */
char *describe_action(const Event *action);
/* The same in a few words: `type "Oslo" into Search`. */
char *abbreviate_action(const Event *action);
