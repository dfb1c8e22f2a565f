/* What a window of behaviour shows besides its activities: short runs of strokes, pauses, and how
 * and where the mouse moves. Each trait is a word of a small, fixed language, so that it can be
 * counted and weighted as an activity is. A window's traits come from its own events alone. */
#pragma once

#include "lexicon/atoms.h"

typedef enum {
    FAMILY_ACTIVITIES, /* these two come from the vocabulary */
    FAMILY_PARTS,      /* every activity and atom inside those: all smaller vocabularies at once */
    FAMILY_STROKES,
    FAMILY_PAUSES,
    FAMILY_BUTTONS,
    FAMILY_MOTION,
    FAMILY_PLACES,
    FAMILIES,
} Family;

typedef unsigned Families; /* a bit for each */

#define FAMILY(family) (1U << (family))
#define FAMILIES_OF_THE_MOUSE                                                                      \
    (FAMILY(FAMILY_BUTTONS) | FAMILY(FAMILY_MOTION) | FAMILY(FAMILY_PLACES))
#define FAMILIES_OF_EVENTS (FAMILY(FAMILY_PAUSES) | FAMILIES_OF_THE_MOUSE)

const char *family_name(Family family);
/* FAMILIES for any other name. */
Family family_named(const char *name);

typedef uint64_t Trait;

Family trait_family(Trait trait);

/* Appends to an array of Trait each run of one to three strokes. A stroke is a key going down, an
 * action, a mouse button, or a run of like mouse moves: so how keys overlap and how often the mouse
 * is sampled make no difference. `kinds` has the kind of each symbol. */
void traits_of_strokes(const Symbol *atoms, size_t count, const EventKind *kinds, GArray *traits);
/* Appends the other `families`, for the events of the atoms `first` on. */
void traits_of_events(const Timeline *timeline, const Spelling *spelling, size_t first,
                      size_t count, Frame screen, Families families, GArray *traits);

/* The symbols of a trait of strokes. Returns how many. */
size_t trait_strokes(Trait trait, Symbol symbols[3]);
/* Any other trait in words. The caller frees it. */
char *trait_describe(Trait trait);

/* For saving: a floating "(sau)" of the trait's kind, and its level or its strokes' atoms. */
GVariant *trait_pack(Trait trait);
/* The reverse. False if the kind is unknown, or a number is out of range. */
bool trait_unpack(GVariant *packed, size_t atom_count, Trait *trait);
