/* Filters and sorts a table's rows without changing the table: all at once, or incrementally, so
 * that the workbench can handle keys while it sorts a million rows. The sort is stable. */
#pragma once

#include "data/table.h"

/* Which rows to keep, and their order. */
typedef struct {
    const char *filter; /* a regular expression that some visible cell matches, or NULL */
    size_t sort;        /* a column, or NO_COLUMN */
    bool reverse;       /* normally numbers descend and text ascends */
} SortFilter;

/* The indices of the rows that are kept, in order, as an array of size_t that the caller frees.
 * Fails if the filter is not a valid expression. */
GArray *table_sort_filter(const Table *table, SortFilter sort_filter, GError **error);

typedef struct RowSorter RowSorter;

/* Fails if the filter is not a valid expression. The table must outlive the sorter. */
RowSorter *row_sorter_new(const Table *table, SortFilter sort_filter, GError **error);
void row_sorter_free(RowSorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowSorter, row_sorter_free)

/* Does `steps` units of work, each of which filters or merges one row. Returns NULL until the
 * work is done, and then what table_sort_filter() would. */
GArray *row_sorter_advance(RowSorter *sorter, size_t steps);
