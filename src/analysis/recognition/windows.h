/* A set of windows, as the recognisers read them: each window's atoms, and its other features.
 * windower.h fills one. The caller frees every set. */
#pragma once

#include "analysis/recognition/features.h"

typedef struct {
    Sequences *atoms;
    Sequences *features; /* of each window, as indices into `dictionary` */
    GArray *dictionary;  /* of WindowFeature, each once; shared with subsets */
    GHashTable *numbers; /* from a feature to its index plus one; NULL in a subset */
} WindowSet;

WindowSet *windows_new(void);
void windows_free(WindowSet *windows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WindowSet, windows_free)

/* Adds a window to a set that is no subset. `features` is an array of WindowFeature. */
void windows_add(WindowSet *windows, const Symbol *atoms, size_t length, const GArray *features);
/* Copies the windows whose indices are in `chosen`, an array of uint32_t. */
WindowSet *windows_subset(const WindowSet *windows, const GArray *chosen);

static inline size_t windows_count(const WindowSet *windows)
{
    return windows->atoms->count;
}
