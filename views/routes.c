/* Some routes and their pairs, above the alignment of the one at the cursor. */
#include "views/views.h"

enum { ROUTES, PAIRS };

static void layout(Screen *screen, Rect area)
{
    size_t pane = screen->source == screen->panes->pdata[ROUTES] ? ROUTES : PAIRS;
    screen_place(
        screen, pane,
        rect_take_top(&area, MIN(screen_pane_height(screen, pane, area.width), area.height / 2)));
    screen->preview->box = area.height > 2 ? area : (Rect){0};
}

const View routes_view = {
    .name = "Routes",
    .commands = "routes",
    .keys = VIEW_KEYS({'a', "align", "align this route with another; Tab lists the pairs",
                       .prompt = "align {} "}),
    .layout = layout,
};
