/* A table's chart as shapes and numbers, before it is drawn in cells or as SVG. Each borrows the
 * table, which must be of that kind of chart. */
#pragma once

#include "data/table.h"
#include "util/string_table.h"

typedef struct {
    const Table *table;
    size_t value, error, group; /* columns; the last two may be NO_COLUMN */
    size_t coloured;            /* the column that decides a bar's colour, or NO_COLUMN */
    StringTable *series;        /* its values */
    double longest;
} BarChart;

BarChart bar_chart_read(const Table *table);
void bar_chart_clear(BarChart *bars);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BarChart, bar_chart_clear)
/* A row's bar as a share of the longest, or of 1 if the values are shares themselves; with its
 * error added `errors` times. */
double bar_chart_length(const BarChart *bars, size_t row, int errors);
size_t bar_chart_series(const BarChart *bars, size_t row);

/* Square: the table's row `r * size + c` is the cell in row r and column c. */
typedef struct {
    const Table *table;
    size_t size;
    size_t label, value; /* columns */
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

/* An array of ViolinPanel that the caller frees. Each violin's rows are together, in rising order
 * of their value, which is positive. */
GArray *violins_read(const Table *table);
/* Where a value lies on the axis, 0..1. */
double violin_panel_position(const ViolinPanel *panel, double value);
/* The violin's width there. */
double violin_width(const Violin *violin, double position);
