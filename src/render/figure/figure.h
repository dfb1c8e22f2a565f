/* Draws a table's chart as a figure, with its axes and legend. The report and every format of file
 * show this one picture. */
#pragma once

#include "data/table.h"
#include "render/figure/picture.h"

/* The table must have a chart and at least one row. The caller frees the picture. */
Picture *figure_draw(const Table *table);
/* Writes a title above all that has been drawn. */
void figure_add_title(Picture *picture, const char *title);
