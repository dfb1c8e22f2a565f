#include "base/arranger.h"

#include "base/pattern.h"

struct Arranger {
    const Table *table;
    Pattern *pattern; /* NULL to keep every row */
    size_t sort;
    bool reverse;
    size_t filtered; /* rows of the table that have been looked at */
    GArray *rows;    /* those that were kept, in sorted runs */
    /* A merge sort that can stop anywhere: each pass joins pairs of runs. */
    GArray *merged;
    size_t run;         /* their length in this pass */
    size_t left, right; /* how many have been taken from each of the present pair */
};

Arranger *arranger_new(const Table *table, Arrangement arrangement, GError **error)
{
    bool filters = arrangement.filter && *arrangement.filter;
    Pattern *pattern = filters ? pattern_new(arrangement.filter, CASE_SMART, error) : NULL;
    if (filters && !pattern)
        return NULL;
    Arranger *arranger = g_new(Arranger, 1);
    unsigned room = (unsigned)table->row_count;
    *arranger = (Arranger){.table = table,
                           .pattern = pattern,
                           .sort = arrangement.sort,
                           .reverse = arrangement.reverse,
                           .rows = g_array_sized_new(false, false, sizeof(size_t), room),
                           .merged = g_array_sized_new(false, false, sizeof(size_t), room),
                           .run = 1};
    return arranger;
}

void arranger_free(Arranger *arranger)
{
    g_clear_pointer(&arranger->pattern, pattern_free);
    g_array_unref(arranger->rows);
    g_array_unref(arranger->merged);
    g_free(arranger);
}

static bool row_matches(const Table *table, size_t row, Pattern *pattern)
{
    Short buffer;
    for (size_t i = 0; i < table->column_count; i++)
        if (table_shows(table, i) &&
            pattern_matches(pattern, table_display(table, row, i, &buffer)))
            return true;
    return false;
}

static void filter_row(Arranger *arranger)
{
    size_t row = arranger->filtered++;
    if (!arranger->pattern || row_matches(arranger->table, row, arranger->pattern))
        g_array_append_val(arranger->rows, row);
}

/* Numbers, then text, then nulls, whichever way the column runs. */
static int rank(Value value)
{
    return value.type == VALUE_NULL ? 2 : value.type == VALUE_TEXT;
}

static int compare_rows(const Arranger *arranger, size_t first, size_t second)
{
    Value a = table_cell(arranger->table, first, arranger->sort);
    Value b = table_cell(arranger->table, second, arranger->sort);
    if (rank(a) != rank(b) || a.type == VALUE_NULL)
        return rank(a) - rank(b);
    int order = a.type == VALUE_TEXT ? g_ascii_strcasecmp(a.text, b.text)
                                     : ORDER(value_number(b), value_number(a));
    return arranger->reverse ? -order : order;
}

static void merge_row(Arranger *arranger)
{
    GArray *runs = arranger->rows;
    const size_t *rows = &g_array_index(runs, size_t, 0);
    size_t start = arranger->merged->len - arranger->left - arranger->right;
    size_t middle = MIN(start + arranger->run, runs->len);
    size_t end = MIN(middle + arranger->run, runs->len);
    size_t left = start + arranger->left;
    size_t right = middle + arranger->right;
    bool from_left =
        right == end || (left < middle && compare_rows(arranger, rows[left], rows[right]) <= 0);
    g_array_append_vals(arranger->merged, &rows[from_left ? left : right], 1);
    ++*(from_left ? &arranger->left : &arranger->right);
    if (arranger->merged->len == end)
        arranger->left = arranger->right = 0;
    if (arranger->merged->len == runs->len) {
        arranger->rows = arranger->merged;
        arranger->merged = g_array_set_size(runs, 0);
        arranger->run *= 2;
    }
}

GArray *arranger_advance(Arranger *arranger, size_t steps)
{
    for (; steps > 0; steps--) {
        if (arranger->filtered < arranger->table->row_count)
            filter_row(arranger);
        else if (arranger->sort != NO_COLUMN && arranger->run < arranger->rows->len)
            merge_row(arranger);
        else
            return g_array_ref(arranger->rows);
    }
    return NULL;
}

GArray *table_arrange(const Table *table, Arrangement arrangement, GError **error)
{
    g_autoptr(Arranger) arranger = arranger_new(table, arrangement, error);
    return arranger ? arranger_advance(arranger, SIZE_MAX) : NULL;
}
