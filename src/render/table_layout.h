/* A table laid out in columns of terminal cells. Laying out does not read the rows, except those
 * of a bar chart, so a screen does it for every frame. */
#pragma once

#include "data/row_sorter.h"
#include "render/canvas.h"
#include "render/chart.h"

typedef struct {
    const Table *table;
    int *starts, *widths; /* of each column; the width is 0 if it is not shown */
    size_t last;          /* the last column shown */
    BarChart bars;        /* its table is NULL if there are none */
    int bar_start, bar_width;
    int width; /* of the whole */
} TableLayout;

/* Narrows the text columns to fit `width`, as far as they stay readable; 0 is no limit. */
TableLayout *table_layout_new(const Table *table, int width);
void table_layout_free(TableLayout *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableLayout, table_layout_free)

/* Marks the column that `arrangement` sorts by. */
void table_layout_draw_heading(const TableLayout *grid, Canvas *canvas, int y,
                               SortFilter sort_filter);

typedef struct {
    bool wrap;       /* text that is too long goes on in further rows */
    bool keep_marks; /* emphasis stays as «marks», for want of colour */
} RowStyle;

/* Returns the number of rows used. */
int table_layout_draw_row(const TableLayout *grid, Canvas *canvas, int y, size_t row,
                          RowStyle manner);
