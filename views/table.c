/* The view of any result that has no view of its own: the first table, and below it the rest. */
#include "views/views.h"

void layout_stacked(Screen *screen, Rect area)
{
    int first = screen->panes->len > 1
                    ? MIN(screen_pane_height(screen, 0, area.width), area.height / 2)
                    : area.height;
    screen_place(screen, 0, rect_take_top(&area, first));
    screen_flow(screen, 1, area, 1);
}

const View table_view = {.name = "Table", .commands = "", .layout = layout_stacked};
