/* The features of a window, for the linear recogniser: besides its activities, there are n-grams of
 * strokes, pauses, and how and where the mouse moves. Every feature is a discrete token, so that it
 * can be counted and weighted by tf-idf as an activity is. A window's features come from its own
 * events alone. */
#pragma once

#include "lexicon/atoms.h"

typedef enum {
    FEATURES_ACTIVITIES, /* the symbols of the window after byte pair encoding */
    FEATURES_PARTS,      /* the smaller activities and the atoms inside those symbols */
    FEATURES_STROKES,    /* n-grams of strokes */
    FEATURES_PAUSES,     /* the lengths of pauses, and of the window */
    FEATURES_BUTTONS,    /* clicks, drags and scrolling */
    FEATURES_MOTION,     /* the mouse's speed, direction and extent */
    FEATURES_PLACES,     /* the parts of the screen that the mouse is in */
    FEATURES_GESTURES,   /* the kinds and sizes of the mouse's gestures */
    FEATURE_GROUP_COUNT,
} FeatureGroup;

typedef unsigned FeatureGroups; /* a set of FEATURE_BIT()s */

#define FEATURE_BIT(group) (1U << (group))
#define VOCABULARY_FEATURE_GROUPS (FEATURE_BIT(FEATURES_ACTIVITIES) | FEATURE_BIT(FEATURES_PARTS))
#define MOUSE_FEATURE_GROUPS                                                                       \
    (FEATURE_BIT(FEATURES_BUTTONS) | FEATURE_BIT(FEATURES_MOTION) | FEATURE_BIT(FEATURES_PLACES) | \
     FEATURE_BIT(FEATURES_GESTURES))
/* These need the session's events, and not only its atoms. */
#define EVENT_FEATURE_GROUPS (FEATURE_BIT(FEATURES_PAUSES) | MOUSE_FEATURE_GROUPS)

const char *feature_group_name(FeatureGroup group);
/* FEATURE_GROUP_COUNT for an unknown name. */
FeatureGroup feature_group_named(const char *name);

/* The group in the top 4 bits. Below them are up to three atoms, or a kind and a level. */
typedef uint64_t WindowFeature;

enum { MAX_NGRAM = 3 };

FeatureGroup feature_group(WindowFeature feature);

/* A stroke is a key going down, an action, a mouse button, or a run of equal mouse moves, so
 * neither overlapping keys nor the sampling rate of the mouse makes a difference. `kinds` has the
 * kind of each symbol. */
bool starts_stroke(const Symbol *atoms, size_t index, const EventKind *kinds);
/* Appends to an array of WindowFeature every n-gram of one to MAX_NGRAM strokes. */
void extract_stroke_features(const Symbol *atoms, size_t count, const EventKind *kinds,
                             GArray *features);
/* Appends the features of those `groups` that are among EVENT_FEATURE_GROUPS, for the events behind
 * `count` atoms from `first` on. */
void extract_event_features(const Timeline *timeline, const AtomSequence *atoms, size_t first,
                            size_t count, ScreenBounds screen, FeatureGroups groups,
                            GArray *features);

/* Fills in the atoms of a feature of FEATURES_STROKES, and returns how many there are. */
size_t feature_strokes(WindowFeature feature, Symbol symbols[MAX_NGRAM]);
/* Describes a feature of EVENT_FEATURE_GROUPS in words. The caller frees the text. */
char *feature_describe(WindowFeature feature);

/* For a saved model: a floating "(sau)" of the feature's kind, and its level or its strokes' atoms.
 */
GVariant *feature_pack(WindowFeature feature);
/* The reverse. False if the kind is unknown, or a number is out of range. */
bool feature_unpack(GVariant *packed, size_t atom_count, WindowFeature *feature);
