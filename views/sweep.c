/* Encodings compared: bars of F1, and the tests of their differences. */
#include "views/views.h"

enum { SCORES, TESTS };

void layout_above_tests(Screen *screen, Rect area)
{
    int scores = MIN(screen_pane_height(screen, SCORES, area.width), area.height * 65 / 100);
    screen_place(screen, SCORES,
                 rect_take_top(&area, screen->panes->len > TESTS ? scores : area.height));
    screen_flow(screen, TESTS, area, rect_is_wide(area) ? 2 : 1);
}

const View sweep_view = {.name = "Sweep", .commands = "sweep", .layout = layout_above_tests};
