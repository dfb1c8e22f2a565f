/* Charts of places on a screen, as shapes and numbers: a scan path and a heat map. Across and down
 * are shares of the chart's frame. */
#pragma once

#include "base/table.h"

typedef struct {
    double across, down; /* 0..1: a place off the frame lies on its edge */
    double ms;           /* how long it was stayed at */
    size_t row;
    bool joined; /* no row without a place lies between it and the stop before */
} Stop;

/* The rows that have a weight, as an array of Stop that the caller frees. */
GArray *stops_read(const Table *table);

/* A CHART_HEAT's weights on a grid, blurred. */
typedef struct {
    int columns, rows;
    double *cells; /* row after row; 1 is the hottest */
} Heat;

Heat heat_read(const Table *table, int columns, int rows);
void heat_clear(Heat *heat);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Heat, heat_clear)
/* From 0, for next to nothing, up to `levels`. It rises with the root of the heat, so that one long
 * stay does not hide all the others. */
int heat_level(const Heat *heat, int column, int row, int levels);

/* Height over width, within what can be drawn. */
double frame_aspect(Frame frame);
/* "x 0 to 1440, y 0 to 900". */
Short frame_caption(Frame frame);
