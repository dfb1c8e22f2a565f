/* Numbers distinct byte strings: 0 for the first that is added, 1 for the next, and so on. It is
 * for millions of short keys, since it allocates nothing for each; string_table.h is handier for a
 * few names. */
#pragma once

#include "util/error.h"

typedef struct InternTable InternTable;

InternTable *intern_table_new(void);
void intern_table_free(InternTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InternTable, intern_table_free)

/* The number of these bytes, which are copied if they are new. */
uint32_t intern_table_add(InternTable *table, const void *bytes, size_t size);
uint32_t intern_table_count(const InternTable *table);
/* The keys lie end to end in order of number, and last until the next is added. */
const void *intern_table_key(const InternTable *table, uint32_t number, size_t *size);
