/* Charts of places on a screen, as shapes and numbers: a scan path and a heat map. Across and down
 * are shares of the chart's frame. */
#pragma once

#include "data/table.h"

typedef struct {
    double x, y;     /* 0..1: a place off the frame lies on its edge */
    double dwell_ms; /* how long it was stayed at */
    size_t row;
    bool joined; /* no row without a place lies between it and the stop before */
} ScanpathPoint;

/* The rows that have a weight, as an array of ScanpathPoint that the caller frees. */
GArray *scanpath_read(const Table *table);

/* A CHART_HEAT's weights on a grid, blurred. */
typedef struct {
    int columns, rows;
    double *cells; /* row after row; 1 is the hottest */
} HeatMap;

HeatMap heat_map_read(const Table *table, int columns, int rows);
void heat_map_clear(HeatMap *heat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeatMap, heat_map_clear)
/* From 0, for next to nothing, up to `levels`. It rises with the root of the heat, so that one long
 * stay does not hide all the others. */
int heat_map_level(const HeatMap *heat, int column, int row, int levels);

/* Height over width, within what can be drawn. */
double screen_bounds_aspect(ScreenBounds frame);
/* "x 0 to 1440, y 0 to 900". */
SmallString screen_bounds_caption(ScreenBounds frame);
