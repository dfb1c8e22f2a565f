/* A CHART_LINES or CHART_TRAJECTORIES as numbers, ready for the terminal or a figure to draw. It
 * borrows the table, whose rows are each line's points in order. */
#pragma once

#include "render/chart_axis.h"
#include "util/string_table.h"

typedef struct {
    double x, y;
    double x_error, y_error; /* 0 where there is none */
} LinePoint;

typedef struct {
    GPtrArray *lines;   /* of GArray of LinePoint */
    StringTable *names; /* of the lines; a lone line's name may be empty */
    bool has_errors;
    ChartAxis x, y; /* those of trajectories have the same step */
    const char *x_name, *y_name;
} LineChart;

/* The table must have at least one row. The caller clears the chart. */
LineChart line_chart_read(const Table *table);
void line_chart_clear(LineChart *chart);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineChart, line_chart_clear)
