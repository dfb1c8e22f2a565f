/* Windows of behaviour, as a recogniser takes them. */
#pragma once

#include "analysis/recognition/features.h"

typedef struct {
    Sequences *atoms;
    Sequences *features; /* of each window, as numbers in the dictionary */
    GArray *dictionary;  /* of Trait; shared with subsets */
    GHashTable *numbers; /* a Trait's number plus one; NULL in a subset */
} WindowSet;

WindowSet *windows_new(void);
void windows_free(WindowSet *windows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WindowSet, windows_free)

/* `traits` is an array of Trait. */
void windows_add(WindowSet *windows, const Symbol *atoms, size_t length, const GArray *features);
/* `chosen` is an array of uint32_t. The caller frees the result. */
WindowSet *windows_subset(const WindowSet *windows, const GArray *chosen);

static inline size_t windows_count(const WindowSet *windows)
{
    return windows->atoms->count;
}
