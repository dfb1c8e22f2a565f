/* A line chart as numbers, ready for plot.h or svg.h to draw. It borrows a CHART_LINES table,
 * whose rows are each line's points in order. */
#pragma once

#include "data/table.h"
#include "util/string_table.h"

typedef struct {
    double low, high, step; /* ticks run from `low` to `high`; `step` is a round number */
} ChartAxis;

/* Where a value lies on the axis, 0..1. */
static inline double axis_position(ChartAxis axis, double value)
{
    return (value - axis.low) / (axis.high - axis.low);
}

static inline size_t axis_steps(ChartAxis axis)
{
    return (size_t)lround((axis.high - axis.low) / axis.step);
}

static inline double axis_tick(ChartAxis axis, size_t number)
{
    return (round(axis.low / axis.step) + (double)number) * axis.step;
}

typedef struct {
    double x, y;
    double error; /* 0 where there is none */
    size_t line;  /* its number in the chart's `names` */
} LinePoint;

typedef struct {
    GArray *points;     /* of LinePoint */
    StringTable *names; /* of the lines; a lone line's name may be empty */
    ChartAxis x, y;
    const char *x_name, *y_name;
} LineChart;

/* The table must have at least one row. The caller clears the chart. */
LineChart line_chart_read(const Table *table);
void line_chart_clear(LineChart *chart);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LineChart, line_chart_clear)
