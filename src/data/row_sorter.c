#include "data/row_sorter.h"

#include "util/pattern.h"

struct RowSorter {
    const Table *table;
    Pattern *pattern; /* NULL to keep every row */
    size_t sort;
    bool reverse;
    size_t filtered; /* how many of the table's rows have been filtered */
    GArray *rows;    /* of size_t: the rows that were kept, in sorted runs */
    /* A bottom-up merge sort that can pause anywhere. Each pass merges pairs of runs from `rows`
     * into `merged`. */
    GArray *merged;
    size_t run;         /* the length of the runs in this pass */
    size_t left, right; /* how many rows have been taken from each of the current pair */
};

RowSorter *row_sorter_new(const Table *table, SortFilter sort_filter, GError **error)
{
    bool filters = sort_filter.filter && *sort_filter.filter;
    Pattern *pattern = filters ? pattern_new(sort_filter.filter, CASE_SMART, error) : NULL;
    if (filters && !pattern)
        return NULL;
    RowSorter *sorter = g_new(RowSorter, 1);
    unsigned capacity = (unsigned)table->row_count;
    *sorter = (RowSorter){.table = table,
                          .pattern = pattern,
                          .sort = sort_filter.sort,
                          .reverse = sort_filter.reverse,
                          .rows = g_array_sized_new(false, false, sizeof(size_t), capacity),
                          .merged = g_array_sized_new(false, false, sizeof(size_t), capacity),
                          .run = 1};
    return sorter;
}

void row_sorter_free(RowSorter *sorter)
{
    g_clear_pointer(&sorter->pattern, pattern_free);
    g_array_unref(sorter->rows);
    g_array_unref(sorter->merged);
    g_free(sorter);
}

static bool row_matches(const Table *table, size_t row, Pattern *pattern)
{
    SmallString buffer;
    for (size_t i = 0; i < table->column_count; i++)
        if (table_column_is_visible(table, i) &&
            pattern_matches(pattern, table_display(table, row, i, &buffer)))
            return true;
    return false;
}

static void filter_row(RowSorter *sorter)
{
    size_t row = sorter->filtered++;
    if (!sorter->pattern || row_matches(sorter->table, row, sorter->pattern))
        g_array_append_val(sorter->rows, row);
}

/* Numbers, then text, then nulls, whichever way the column runs. */
static int rank(Value value)
{
    return value.type == VALUE_NULL ? 2 : value.type == VALUE_TEXT;
}

static int compare_rows(const RowSorter *sorter, size_t first, size_t second)
{
    Value a = table_cell(sorter->table, first, sorter->sort);
    Value b = table_cell(sorter->table, second, sorter->sort);
    if (rank(a) != rank(b) || a.type == VALUE_NULL)
        return rank(a) - rank(b);
    int order = a.type == VALUE_TEXT ? g_ascii_strcasecmp(a.text, b.text)
                                     : ORDER(value_number(b), value_number(a));
    return sorter->reverse ? -order : order;
}

static void merge_row(RowSorter *sorter)
{
    GArray *runs = sorter->rows;
    const size_t *rows = &g_array_index(runs, size_t, 0);
    size_t start = sorter->merged->len - sorter->left - sorter->right;
    size_t middle = MIN(start + sorter->run, runs->len);
    size_t end = MIN(middle + sorter->run, runs->len);
    size_t left = start + sorter->left;
    size_t right = middle + sorter->right;
    bool from_left =
        right == end || (left < middle && compare_rows(sorter, rows[left], rows[right]) <= 0);
    g_array_append_vals(sorter->merged, &rows[from_left ? left : right], 1);
    ++*(from_left ? &sorter->left : &sorter->right);
    if (sorter->merged->len == end)
        sorter->left = sorter->right = 0;
    if (sorter->merged->len == runs->len) {
        sorter->rows = sorter->merged;
        sorter->merged = g_array_set_size(runs, 0);
        sorter->run *= 2;
    }
}

GArray *row_sorter_advance(RowSorter *sorter, size_t steps)
{
    for (; steps > 0; steps--) {
        if (sorter->filtered < sorter->table->row_count)
            filter_row(sorter);
        else if (sorter->sort != NO_COLUMN && sorter->run < sorter->rows->len)
            merge_row(sorter);
        else
            return g_array_ref(sorter->rows);
    }
    return NULL;
}

GArray *table_sort_filter(const Table *table, SortFilter sort_filter, GError **error)
{
    g_autoptr(RowSorter) sorter = row_sorter_new(table, sort_filter, error);
    return sorter ? row_sorter_advance(sorter, SIZE_MAX) : NULL;
}
