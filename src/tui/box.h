/* Boxes on a screen, and ways to divide the room among them. */
#pragma once

#include "render/canvas.h"

/* Clears the box and draws its border. `title` and `footer` may be NULL. */
void box_draw(Canvas *canvas, Rect box, const char *title, const char *footer, bool active);
/* What the border and a margin leave. */
Rect box_inside(Rect box);

/* Each cuts a piece off `area` and returns it. */
Rect rect_take_top(Rect *area, int height);
Rect rect_take_left(Rect *area, int width);
/* A share of it: from the left if it is wide, and otherwise from the top. */
Rect rect_take_share(Rect *area, int percent);
bool rect_is_wide(Rect area);
bool rect_contains(Rect area, int x, int y);
