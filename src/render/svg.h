/* Charts as SVG, for a page whose style sheet gives them their colours. */
#pragma once

#include "data/table.h"

void svg_append_chart(GString *page, const Table *table);
/* Text for HTML or SVG, escaped and without control characters. */
void markup_append(GString *page, const char *text);
