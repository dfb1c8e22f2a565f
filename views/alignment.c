/* Two routes aligned, above their summaries. */
#include "views/views.h"

enum { STEPS, SUMMARIES };

static void layout(Screen *screen, Rect area)
{
    int summaries = MIN(screen_pane_height(screen, SUMMARIES, area.width), area.height / 3);
    screen_place(screen, STEPS, rect_take_top(&area, area.height - summaries));
    screen_place(screen, SUMMARIES, area);
}

const View alignment_view = {.name = "Alignment", .commands = "align", .layout = layout};
