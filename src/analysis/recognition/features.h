/* What a window of behaviour shows besides its activities: short runs of strokes, pauses, and how
 * and where the mouse moves. Each trait is a word of a small, fixed language, so that it can be
 * counted and weighted as an activity is. A window's traits come from its own events alone. */
#pragma once

#include "lexicon/atoms.h"

typedef enum {
    FEATURES_ACTIVITIES, /* these two come from the vocabulary */
    FEATURES_PARTS, /* every activity and atom inside those: all smaller vocabularies at once */
    FEATURES_STROKES,
    FEATURES_PAUSES,
    FEATURES_BUTTONS,
    FEATURES_MOTION,
    FEATURES_PLACES,
    FEATURE_GROUP_COUNT,
} FeatureGroup;

typedef unsigned FeatureGroups; /* a bit for each */

#define FEATURE_BIT(family) (1U << (family))
#define MOUSE_FEATURE_GROUPS                                                                       \
    (FEATURE_BIT(FEATURES_BUTTONS) | FEATURE_BIT(FEATURES_MOTION) | FEATURE_BIT(FEATURES_PLACES))
#define EVENT_FEATURE_GROUPS (FEATURE_BIT(FEATURES_PAUSES) | MOUSE_FEATURE_GROUPS)

const char *feature_group_name(FeatureGroup group);
/* FAMILIES for any other name. */
FeatureGroup feature_group_named(const char *name);

typedef uint64_t WindowFeature;

FeatureGroup feature_group(WindowFeature feature);

/* Appends to an array of WindowFeature each run of one to three strokes. A stroke is a key going
 * down, an action, a mouse button, or a run of like mouse moves: so how keys overlap and how often
 * the mouse is sampled make no difference. `kinds` has the kind of each symbol. */
void extract_stroke_features(const Symbol *atoms, size_t count, const EventKind *kinds,
                             GArray *features);
/* Appends the other `families`, for the events of the atoms `first` on. */
void extract_event_features(const Timeline *timeline, const AtomSequence *spelling, size_t first,
                            size_t count, ScreenBounds screen, FeatureGroups groups,
                            GArray *features);

/* The symbols of a trait of strokes. Returns how many. */
size_t feature_strokes(WindowFeature feature, Symbol symbols[3]);
/* Any other trait in words. The caller frees it. */
char *feature_describe(WindowFeature feature);

/* For saving: a floating "(sau)" of the trait's kind, and its level or its strokes' atoms. */
GVariant *feature_pack(WindowFeature feature);
/* The reverse. False if the kind is unknown, or a number is out of range. */
bool feature_unpack(GVariant *packed, size_t atom_count, WindowFeature *feature);
