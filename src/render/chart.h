/* Bar charts, matrices and violin plots as numbers, ready for plot.h to draw in terminal cells
 * or figure/figure.h as a figure. Each *_read() function takes a table whose Chart is of that kind,
 * reads it once, and borrows it. */
#pragma once

#include "data/table.h"
#include "util/string_table.h"

typedef struct {
    const Table *table;
    size_t value, error, group, baseline; /* column indices; all but the first may be NO_COLUMN */
    size_t coloured;                      /* the column that decides a bar's colour, or NO_COLUMN */
    StringTable *series;                  /* the distinct values of that column */
    double longest;                       /* the value of a bar of full length */
} BarChart;

BarChart bar_chart_read(const Table *table);
void bar_chart_clear(BarChart *bars);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BarChart, bar_chart_clear)
/* The length of a row's bar, 0..1, with its error added `errors` times: -1, 0 or 1. */
double bar_chart_length(const BarChart *bars, size_t row, int errors);
/* The same for the row's baseline; 0 if it has none. */
double bar_chart_baseline(const BarChart *bars, size_t row);
/* The number of the row's series, which picks its colour. */
size_t bar_chart_series(const BarChart *bars, size_t row);

/* A square matrix of counts. The table's row `r * size + c` is the cell in row r and column c. */
typedef struct {
    const Table *table;
    size_t size;
    size_t label, value; /* column indices */
} MatrixChart;

MatrixChart matrix_chart_read(const Table *table);
const char *matrix_chart_label(const MatrixChart *matrix, size_t index);
int64_t matrix_chart_count(const MatrixChart *matrix, size_t row, size_t column);
int64_t matrix_chart_row_total(const MatrixChart *matrix, size_t row);

enum { VIOLIN_POINTS = 96 };

typedef struct {
    SmallString label;
    double min, median, max;
    size_t first_row, end_row;    /* in the table */
    double widths[VIOLIN_POINTS]; /* 0..1, at even steps along the panel's axis */
} Violin;

/* Violins that share an axis. */
typedef struct {
    const char *title;
    GArray *violins; /* of Violin */
    double low, high;
    bool logarithmic;
    GArray *ticks; /* of double, rising */
} ViolinPanel;

/* An array of ViolinPanel that the caller frees. The rows of each violin must be adjacent, in
 * rising order of their value, which is positive. Their weights are counts. */
GArray *violins_read(const Table *table);
/* Where a value lies on the axis, 0..1. */
double violin_panel_position(const ViolinPanel *panel, double value);
/* The violin's width, 0..1, at such a position. */
double violin_width(const Violin *violin, double position);
