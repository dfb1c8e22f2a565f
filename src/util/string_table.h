/* A string interning table: a set of strings, each with an id that is 0 for the first string
 * added, 1 for the next, and so on. Adding and finding are hash look-ups. Strings are never
 * removed. */
#pragma once

#include "util/error.h"

#define NO_STRING UINT32_MAX

typedef struct {
    char **items; /* indexed by id; owned by the table */
    uint32_t count;
    GHashTable *ids; /* string -> its id plus one */
} StringTable;

StringTable *string_table_new(void);
void string_table_free(StringTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StringTable, string_table_free)

/* The id of `string`, which is copied into the table if it is new. */
uint32_t string_table_add(StringTable *table, const char *string);
/* The id of `string`, or NO_STRING. */
uint32_t string_table_find(const StringTable *table, const char *string);
/* Sorts the strings by strcmp() and renumbers them. Returns an array that maps each old id to
 * the new one, which the caller frees. */
uint32_t *string_table_sort(StringTable *table);
