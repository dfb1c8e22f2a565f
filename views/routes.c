/* Two routes aligned, above their summaries. */
#include "views/view.h"

enum { STEPS, SUMMARIES };

static void arrange(Screen *screen, Rect area)
{
    int summaries = MIN(screen_pane_height(screen, SUMMARIES, area.width), area.height / 3);
    screen_place(screen, STEPS, rect_take_top(&area, area.height - summaries));
    screen_place(screen, SUMMARIES, area);
}

const View routes_view = {.name = "Routes", .commands = "align", .arrange = arrange};
