/* Draws charts in terminal cells, with block and Braille characters. chart.h, line_chart.h,
 * point_chart.h and scanpath.h supply the numbers. */
#pragma once

#include "render/canvas.h"
#include "render/chart.h"
#include "render/chart_axis.h"

enum { PLOT_AXIS_WIDTH = 6, PLOT_LINES_HEIGHT = 15, PLOT_TRAJECTORIES_HEIGHT = 21 };

#define BASELINE_MARK u'┃'

/* Fills `length`, 0..1, of the line, to an eighth of a cell. Returns the number of eighths. */
int plot_blocks(Canvas *canvas, Rect line, CellStyle style, double length);
/* Draws a row's bar. Its error shows as a paler stretch up to the value, and a whisker beyond. What
 * it lacks of its baseline is pale, and the baseline is marked, except in a funnel. */
void plot_bar(Canvas *canvas, int x, int y, int width, const BarChart *bars, size_t row);
/* Sets one Braille dot. `x` and `y` count dots: there are two across a cell and four down. */
void plot_dot(Canvas *canvas, int x, int y, CellStyle style);
/* An axis along the line, with its labels in the next. */
void plot_bottom_axis(Canvas *canvas, Rect line, ChartAxis axis);
/* Draws a line chart or trajectories. */
void plot_lines(Canvas *canvas, Rect area, const Table *table);
/* A CHART_POINTS on a canvas as tall as it needs, which the caller frees. */
Canvas *plot_points(const Table *table, int width);
/* Draws a scan path or a heat map. The path marks the point of row `chosen`, or its first point
 * if that is SIZE_MAX, and joins the points that lead there. */
void plot_scanpath(Canvas *canvas, Rect area, const Table *table, size_t chosen);
int plot_scanpath_height(const Table *table, int width);

/* Where a matrix's cells lie: a line of headings, and then a line for each row. */
typedef struct {
    int label_width, cell_width;
    bool numbered; /* the columns are headed by numbers, for lack of room */
    int width;     /* of the whole matrix, which can exceed the width asked for */
} MatrixLayout;

MatrixLayout plot_matrix_layout(const MatrixChart *matrix, int width);
void plot_matrix_heading(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout);
void plot_matrix_row(Canvas *canvas, int y, const MatrixChart *matrix, MatrixLayout layout,
                     size_t row);

/* The preferred height of the violins at this width. `panels` is from violins_read(). */
int plot_violins_height(const GArray *panels, int width);
/* Marks violin number `chosen`, counting through all panels; SIZE_MAX marks none. */
void plot_violins(Canvas *canvas, Rect area, const GArray *panels, size_t chosen);
/* The number of the violin that is drawn at this point, or SIZE_MAX. */
size_t plot_violin_at(Rect area, const GArray *panels, int x, int y);
