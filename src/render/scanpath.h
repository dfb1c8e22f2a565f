/* Scan paths and heat maps as numbers, ready for the terminal or a figure to draw. Positions are
 * fractions of the chart's screen, from its top left corner. */
#pragma once

#include "data/table.h"

typedef struct {
    double x, y;     /* 0..1; a position off the screen is moved to its edge */
    double dwell_ms; /* how long the gaze or the mouse dwelt there */
    size_t row;
    bool joined;  /* a line leads here from the point before: tracking was not lost between */
    bool pursued; /* the gaze followed that line smoothly */
} ScanpathPoint;

/* The rows of a CHART_PATH or CHART_HEAT that have a weight, as an array of ScanpathPoint that
 * the caller frees. */
GArray *scanpath_read(const Table *table);

/* A CHART_HEAT's weights on a grid, after a Gaussian blur. */
typedef struct {
    int columns, rows;
    double *cells; /* row after row; 1 is the hottest */
} HeatMap;

HeatMap heat_map_read(const Table *table, int columns, int rows);
void heat_map_clear(HeatMap *heat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HeatMap, heat_map_clear)
/* A cell's level, from 0 for almost nothing up to `levels`. It rises with the square root of the
 * heat, so that one long dwell does not hide all the others. */
int heat_map_level(const HeatMap *heat, int column, int row, int levels);

/* Height over width, limited to what can be drawn. */
double screen_bounds_aspect(ScreenBounds frame);
/* "x 0 to 1440, y 0 to 900". */
SmallString screen_bounds_caption(ScreenBounds frame);
