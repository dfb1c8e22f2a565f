/* Finds the split of a tree node's rows, on one column, that has the least Gini impurity. The
 * search is exact. Its method depends on the node's size and its number of classes, and each takes
 * time linear in the rows.
 *
 * Make a finder; then for each node call split_finder_begin(), and split_finder_try() for each
 * column. A finder is for one thread, and the caller frees it. */
#pragma once

#include "util/error.h"

enum { MAX_TREE_LABEL = (1 << 24) - 1 };

/* A row of a bootstrap sample. */
typedef struct {
    uint32_t row;
    uint32_t weight : 8; /* how often it was drawn; at least 1 */
    uint32_t label : 24;
} WeightedRow;

typedef struct {
    uint32_t label;
    uint32_t weight; /* of its rows in the node */
    uint32_t end;    /* the index after its last row */
} NodeClass;

typedef struct {
    const NodeClass *items; /* they last until the finder's next node */
    size_t count;
    uint32_t weight; /* of all the node's rows */
} NodeClasses;

typedef struct {
    /* Summed over both sides: the classes' squared weights, divided by the side's weight. The
     * greatest purity is the least impurity. It is 0 if all the rows have one bin. */
    double purity;
    uint32_t bin; /* rows with a bin up to this one go left; the lowest of equally good ones */
} GiniSplit;

typedef struct SplitFinder SplitFinder;

/* For nodes of up to `rows` rows, whose labels are below `classes` and whose bins are below `bins`.
 */
SplitFinder *split_finder_new(size_t rows, size_t classes, size_t bins);
void split_finder_free(SplitFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SplitFinder, split_finder_free)

/* There is at least one row, and the rows of each label lie together. They must not change while
 * columns are tried. */
NodeClasses split_finder_begin(SplitFinder *finder, const WeightedRow *rows, size_t count);
/* `bins` is the column, indexed by WeightedRow.row. The node must have two classes or more. */
GiniSplit split_finder_try(SplitFinder *finder, const uint16_t *bins);
