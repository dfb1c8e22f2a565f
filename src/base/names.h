/* A set of strings, each with a number: 0 for the first added, 1 for the next, and so on. */
#pragma once

#include "base/error.h"

#define NO_NAME UINT32_MAX

typedef struct {
    char **items; /* by number; owned by the set */
    uint32_t count;
    GHashTable *numbers; /* item -> its number plus one */
} Names;

Names *names_new(void);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

/* The number of `name`, which is copied into the set if it is new. */
uint32_t names_add(Names *names, const char *name);
/* The number of `name`, or NO_NAME. */
uint32_t names_find(const Names *names, const char *name);
/* Numbers the names afresh, in byte order. Returns the new number of each old one; the
 * caller frees that. */
uint32_t *names_sort(Names *names);
