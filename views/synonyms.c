/* Pairs of routes, with the one at the cursor aligned step by step. */
#include "views/view.h"

static void arrange(Screen *screen, Rect area)
{
    /* Two routes side by side need the whole width. */
    screen_place(screen, 0, rect_take_top(&area, area.height * 45 / 100));
    screen->preview->box = area.height > 2 ? area : (Rect){0};
}

const View synonyms_view = {
    .name = "Synonyms",
    .tab = 7,
    .opening = "synonyms",
    .commands = "synonyms",
    .keys = VIEW_KEYS({'t', "threshold", "the next threshold", .option = "threshold"},
                      {'n', "spans", "sessions, sub-goals or both", .option = "spans"}),
    .arrange = arrange,
};
