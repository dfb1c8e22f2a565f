/* A table laid out in columns of terminal cells. Make a layout for a width, and then draw its
 * heading and any of its rows. Making one does not read the rows, except those of a bar chart,
 * so a screen does it for every frame. A layout borrows its table. */
#pragma once

#include "data/row_sorter.h"
#include "render/canvas.h"
#include "render/chart.h"
#include "render/strip_chart.h"

typedef struct {
    const Table *table;
    int *starts, *widths; /* of each column; the width is 0 if it is not shown */
    size_t last;          /* the last column shown */
    BarChart bars;        /* `bars.table` is NULL unless the table is a bar chart */
    int bar_start, bar_width;
    int width; /* of all the columns together */
} TableLayout;

/* Narrows the text columns to fit `width`, as far as they stay readable, so the layout can be
 * wider. A `width` of 0 is no limit. */
TableLayout *table_layout_new(const Table *table, int width);
void table_layout_free(TableLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableLayout, table_layout_free)

/* Draws the headings, with an arrow at the column that `sort_filter` sorts by. */
void table_layout_draw_heading(const TableLayout *layout, Canvas *canvas, int y,
                               SortFilter sort_filter);

typedef struct {
    bool wrap;       /* long text continues in further rows */
    bool keep_marks; /* emphasis is shown as «marks», where there is no colour */
    /* The table's, to draw a route as a strip and not as text; or NULL. */
    const StripChart *strips;
    bool *drawn_actions; /* see plot_strip() */
} RowStyle;

/* Draws the table's row at line `y`. Returns the number of lines used. */
int table_layout_draw_row(const TableLayout *layout, Canvas *canvas, int y, size_t row,
                          RowStyle row_style);
