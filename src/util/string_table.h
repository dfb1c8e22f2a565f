/* A set of strings, each with a number: 0 for the first added, 1 for the next, and so on. */
#pragma once

#include "util/error.h"

#define NO_STRING UINT32_MAX

typedef struct {
    char **items; /* by number; owned by the set */
    uint32_t count;
    GHashTable *ids; /* item -> its number plus one */
} StringTable;

StringTable *string_table_new(void);
void string_table_free(StringTable *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringTable, string_table_free)

/* The number of `name`, which is copied into the set if it is new. */
uint32_t string_table_add(StringTable *names, const char *name);
/* The number of `name`, or NO_STRING. */
uint32_t string_table_find(const StringTable *names, const char *name);
/* Numbers the names afresh, in byte order. Returns the new number of each old one; the
 * caller frees that. */
uint32_t *string_table_sort(StringTable *names);
