/* The pieces that every SVG chart is made of, and the charts that have files of their own. svg.h is
 * the way in. Each chart opens its picture, and svg_append_chart() closes it. */
#pragma once

#include "render/svg.h"

enum { PAGE_WIDTH = 900, LINE = 22, LETTER = 7 /* the typical width of a letter */ };

void svg_open(GString *page, const Table *table, int width, int height);
/* Appends a <text>, cut to `max_letters`. The whole text then shows as a tooltip. */
void svg_label(GString *page, const char *attributes, const char *text, long max_letters);
/* The attributes that place and style a label. */
SmallString svg_at(double x, double y, const char *classes);

void svg_bars(GString *page, const Table *table);
void svg_funnel(GString *page, const Table *table);
void svg_strips(GString *page, const Table *table);
void svg_flow(GString *page, const Table *table);
