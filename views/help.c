/* The keys, beside the commands. */
#include "views/views.h"

enum { KEYS, COMMANDS };

static void layout(Screen *screen, Rect area)
{
    /* On a narrow screen nothing is placed, so the focused pane fills it and Tab brings up the
     * other. */
    if (rect_is_wide(area) && screen->panes->len > COMMANDS) {
        screen_place(screen, KEYS, rect_take_share(&area, 46));
        screen_place(screen, COMMANDS, area);
    }
}

const View help_view = {.name = "Help", .commands = "help", .layout = layout};
