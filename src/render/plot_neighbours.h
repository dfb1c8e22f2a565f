/* Draws a CHART_NEIGHBOURS in terminal cells: a step, with the edges that come in on its left and
 * those that go out on its right. A loop is on both sides. */
#pragma once

#include "data/table.h"
#include "render/canvas.h"

typedef enum { SIDE_IN, SIDE_OUT, SIDES } Side;

enum { NEIGHBOURS_HEADING_ROWS = 4 };

typedef struct {
    const Table *table;
    GArray *rows[SIDES]; /* of size_t */
} Neighbours;

/* The table must have a row. The result borrows it, and the caller frees the result. */
Neighbours *neighbours_read(const Table *table);
void neighbours_free(Neighbours *neighbours);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Neighbours, neighbours_free)

/* The number of edges on the fuller side. */
size_t neighbours_lines(const Neighbours *neighbours);
/* Draws the step, and below it each side's edges from number `first` on. */
void plot_neighbours(Canvas *canvas, Rect area, const Neighbours *neighbours, size_t first);
/* Where a side's edges are drawn in that area. */
Rect plot_neighbours_side(Rect area, Side side);
