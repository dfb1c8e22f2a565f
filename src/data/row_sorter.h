/* Filters and sorts a table's rows, at once or a little at a time. */
#pragma once

#include "data/table.h"

/* How to narrow and order a table's rows. */
typedef struct {
    const char *filter; /* a regular expression that some visible cell matches, or NULL */
    size_t sort;        /* a column, or NO_COLUMN */
    bool reverse;       /* numbers normally fall and text rises */
} SortFilter;

/* The numbers (size_t) of the rows, so arranged; NULL if the filter is wrong. */
GArray *table_sort_filter(const Table *table, SortFilter sort_filter, GError **error);

typedef struct RowSorter RowSorter;

/* NULL if the filter is wrong. The table must outlive it. */
RowSorter *row_sorter_new(const Table *table, SortFilter sort_filter, GError **error);
void row_sorter_free(RowSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowSorter, row_sorter_free)

/* Filters or moves that many rows. Returns NULL until it is done, and then what table_sort_filter()
 * does. */
GArray *row_sorter_advance(RowSorter *sorter, size_t steps);
