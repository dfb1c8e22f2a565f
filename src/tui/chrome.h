/* What surrounds a screen: the tabs above it, and the messages, status line and prompt below. */
#pragma once

#include "tui/workbench.h"

/* Draws one whole frame, the screen in view included. Returns the column of the text cursor in
 * the last row, or -1 to hide the cursor. */
int chrome_draw(Workbench *workbench, Canvas *canvas, int height);
/* The digit of the tab at this column, or 0. */
size_t chrome_tab_at(const Workbench *workbench, int x);
