/* Filters and sorts a table's rows, at once or a little at a time. */
#pragma once

#include "base/table.h"

/* How to narrow and order a table's rows. */
typedef struct {
    const char *filter; /* a regular expression that some visible cell matches, or NULL */
    size_t sort;        /* a column, or NO_COLUMN */
    bool reverse;       /* numbers normally fall and text rises */
} Arrangement;

/* The numbers (size_t) of the rows, so arranged; NULL if the filter is wrong. */
GArray *table_arrange(const Table *table, Arrangement arrangement, GError **error);

typedef struct Arranger Arranger;

/* NULL if the filter is wrong. The table must outlive it. */
Arranger *arranger_new(const Table *table, Arrangement arrangement, GError **error);
void arranger_free(Arranger *arranger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arranger, arranger_free)

/* Filters or moves that many rows. Returns NULL until it is done, and then what table_arrange()
 * does. */
GArray *arranger_advance(Arranger *arranger, size_t steps);
