/* Draws routes as strips of coloured codes in terminal cells, and their legend. */
#pragma once

#include "render/canvas.h"
#include "render/strip_chart.h"

/* Draws as much of a row's strip as fits. If `drawn` is not NULL, sets its flag for each action
 * that is shown. */
void plot_strip(Canvas *canvas, Rect line, const StripChart *strips, size_t row, bool *drawn);
/* The legend of the actions whose flag is set, on a new canvas that the caller frees. */
Canvas *plot_strip_legend(const StripChart *strips, const bool *listed, int width);
