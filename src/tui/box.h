/* The borders of panes and pop-ups, and ways to divide a rectangle among them. */
#pragma once

#include "render/canvas.h"

/* Clears the box and draws its border. `title` and `footer` may be NULL. */
void box_draw(Canvas *canvas, Rect box, const char *title, const char *footer, bool active);
/* The area inside a box's border and a margin of one column. */
Rect box_inside(Rect box);

/* Each cuts a piece off `area` and returns it. */
Rect rect_take_top(Rect *area, int height);
Rect rect_take_left(Rect *area, int width);
/* Cuts off `percent` of `area`: from the left if it is wide, and otherwise from the top. */
Rect rect_take_share(Rect *area, int percent);
/* Whether panes should stand side by side in this area. */
bool rect_is_wide(Rect area);
bool rect_contains(Rect area, int x, int y);
