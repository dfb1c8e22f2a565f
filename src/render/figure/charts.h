/* The function that draws each kind of chart. figure.h is the way in. */
#pragma once

#include "data/table.h"
#include "render/figure/axes.h"

enum { MAX_DRAWN_ROWS = 200 }; /* of a chart that gives each row a line */

void draw_bars(Picture *picture, const Table *table);
void draw_funnel(Picture *picture, const Table *table);
void draw_strips(Picture *picture, const Table *table);
void draw_flow(Picture *picture, const Table *table);
void draw_matrix(Picture *picture, const Table *table);
void draw_violins(Picture *picture, const Table *table);
void draw_points(Picture *picture, const Table *table);
void draw_lines(Picture *picture, const Table *table);
void draw_trajectories(Picture *picture, const Table *table);
void draw_scanpath(Picture *picture, const Table *table);
void draw_heat_map(Picture *picture, const Table *table);

/* The table's visible numbers, as columns from `x` on: a heading, and then each row at its `ys`.
 * Returns where the columns end. */
double draw_number_columns(Picture *picture, const Table *table, double x, const GArray *ys);
