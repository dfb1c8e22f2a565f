/* A CHART_POINTS as numbers, ready for the terminal or a figure to draw. */
#pragma once

#include "render/chart_axis.h"
#include "util/string_table.h"

typedef struct {
    double value;
    double before;        /* the same participant's value in the column before, or NaN */
    uint32_t participant; /* numbered in order of appearance */
} ChartDot;

typedef struct {
    GArray *dots; /* of ChartDot */
    double mean;
    double margin; /* half the mean's 95% t interval; NaN for a single dot */
} PointColumn;

typedef struct {
    char *title;        /* of the axis */
    StringTable *names; /* of the columns */
    GArray *columns;    /* of PointColumn */
    bool paired;        /* some dot has a value `before` */
    ChartAxis axis;
} PointPanel;

/* An array of PointPanel * that the caller frees. The rows of each panel must be adjacent. Rows
 * without a value are left out. */
GPtrArray *point_panels_read(const Table *table);

static inline PointColumn *point_column(const PointPanel *panel, size_t index)
{
    return &g_array_index(panel->columns, PointColumn, index);
}
