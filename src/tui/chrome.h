/* What surrounds a screen: the tabs above it; messages, status and the prompt below. */
#pragma once

#include "tui/workbench.h"

/* Draws everything. Returns the cursor's column in the last row, or -1. */
int chrome_draw(Workbench *workbench, Canvas *canvas, int height);
/* The digit of the tab at this column, or 0. */
size_t chrome_tab_at(const Workbench *workbench, int x);
