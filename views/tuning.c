/* A finished fine-tuning: its figures, above its loss curve. */
#include "views/views.h"

enum { FIGURES, CURVE };

static void layout(Screen *screen, Rect area)
{
    screen_place(screen, FIGURES,
                 rect_take_top(&area, screen_pane_height(screen, FIGURES, area.width)));
    screen_place(screen, CURVE, area);
}

const View tuning_view = {.name = "Tuning", .commands = "tune", .layout = layout};
