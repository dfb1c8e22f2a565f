/* A table laid out in columns of terminal cells. Laying out does not read the rows, except those
 * of a bar chart, so a screen does it for every frame. */
#pragma once

#include "base/arranger.h"
#include "report/canvas.h"
#include "report/chart.h"

typedef struct {
    const Table *table;
    int *starts, *widths; /* of each column; the width is 0 if it is not shown */
    size_t last;          /* the last column shown */
    Bars bars;            /* its table is NULL if there are none */
    int bar_start, bar_width;
    int width; /* of the whole */
} Grid;

/* Narrows the text columns to fit `width`, as far as they stay readable; 0 is no limit. */
Grid *grid_new(const Table *table, int width);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

/* Marks the column that `arrangement` sorts by. */
void grid_draw_heading(const Grid *grid, Canvas *canvas, int y, Arrangement arrangement);

typedef struct {
    bool wrap;       /* text that is too long goes on in further rows */
    bool keep_marks; /* emphasis stays as «marks», for want of colour */
} RowManner;

/* Returns the number of rows used. */
int grid_draw_row(const Grid *grid, Canvas *canvas, int y, size_t row, RowManner manner);
