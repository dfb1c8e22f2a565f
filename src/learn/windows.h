/* Windows of behaviour, as a recogniser takes them. */
#pragma once

#include "lexicon/traits.h"

typedef struct {
    Sequences *atoms;
    Sequences *traits;   /* of each window, as numbers in the dictionary */
    GArray *dictionary;  /* of Trait; shared with subsets */
    GHashTable *numbers; /* a Trait's number plus one; NULL in a subset */
} Windows;

Windows *windows_new(void);
void windows_free(Windows *windows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Windows, windows_free)

/* `traits` is an array of Trait. */
void windows_add(Windows *windows, const Symbol *atoms, size_t length, const GArray *traits);
/* `chosen` is an array of uint32_t. The caller frees the result. */
Windows *windows_subset(const Windows *windows, const GArray *chosen);

static inline size_t windows_count(const Windows *windows)
{
    return windows->atoms->count;
}
