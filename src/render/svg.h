/* Draws a table's chart as inline SVG. Colours come from the page's style sheet, report.css. */
#pragma once

#include "data/table.h"

/* The table must have a chart and at least one row. */
void svg_append_chart(GString *page, const Table *table);
/* Appends text to HTML or SVG, escaped and without control characters. */
void markup_append(GString *page, const char *text);
