/* The learning curve, with its figures. */
#include "views/views.h"

enum { FIGURES, CURVE, FIGURES_WIDTH = 36 };

static void layout(Screen *screen, Rect area)
{
    screen_place(screen, FIGURES, rect_take_left(&area, MIN(FIGURES_WIDTH, area.width / 2)));
    screen_place(screen, CURVE, area);
}

const View curve_view = {.name = "Curve", .commands = "curve", .layout = layout};
