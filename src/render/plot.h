/* Charts in terminal cells. */
#pragma once

#include "render/canvas.h"
#include "render/chart.h"

enum { PLOT_AXIS_WIDTH = 6, PLOT_LINES_HEIGHT = 15 };

/* A row's bar, to an eighth of a cell. Its error shows as a paler stretch up to the value, and a
 * whisker beyond. */
void plot_bar(Canvas *canvas, int x, int y, int width, const BarChart *bars, size_t row);
/* One Braille dot: there are two across a cell and four down. */
void plot_dot(Canvas *canvas, int x, int y, CellStyle style);
void plot_lines(Canvas *canvas, Rect area, const Table *table);
/* A scan path or a heat map. The path marks the stop of the row `chosen`, or its first if that is
 * SIZE_MAX, and joins the stops that lead there. */
void plot_scanpath(Canvas *canvas, Rect area, const Table *table, size_t chosen);
int plot_scanpath_height(const Table *table, int width);

/* Where a matrix's cells lie: a row of headings, then a row for each of its own. */
typedef struct {
    int label_width, cell_width;
    bool numbered; /* the columns are headed by numbers, for lack of room */
    int width;     /* of the whole, which can exceed what was asked for */
} MatrixLayout;

MatrixLayout plot_matrix_layout(const MatrixChart *matrix, int width);
void plot_matrix_heading(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout);
void plot_matrix_row(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout,
                     size_t row);

/* How tall the violins would like to be at this width. */
int plot_violins_height(const GArray *panels, int width);
/* `chosen` counts through all the panels' violins, and is SIZE_MAX for none. */
void plot_violins(Canvas *canvas, Rect area, const GArray *panels, size_t chosen);
/* The number of the violin that is drawn at this point, or SIZE_MAX. */
size_t plot_violin_at(Rect area, const GArray *panels, int x, int y);
