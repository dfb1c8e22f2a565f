/* Intentions and pairs of routes, above the routes or the alignment of the one at the cursor. */
#include "views/views.h"

enum { PAIRS, INTENTIONS };

/* The two tables take turns in one place, unless there is room for both. */
static void layout(Screen *screen, Rect area)
{
    bool both = area.height >= 36 && screen->panes->len > INTENTIONS;
    bool of_pairs = screen->source == screen->panes->pdata[PAIRS];
    int height = area.height * (both ? 30 : 50) / 100;
    if (both || !of_pairs)
        screen_place(screen, INTENTIONS, rect_take_top(&area, height));
    if (both || of_pairs)
        screen_place(screen, PAIRS, rect_take_top(&area, height));
    screen->preview->box = area.height > 2 ? area : (Rect){0};
}

const View synonyms_view = {
    .name = "Synonyms",
    .tab = 7,
    .commands = "synonyms",
    .menu_item = "pairs",
    .keys = VIEW_KEYS(
        SYNONYMS_MENU, {'t', "threshold", "a higher threshold; T a lower", .option = "threshold"},
        {'n', "spans", "sessions, sub-goals or both", .option = "spans", .resets = "windows"},
        {'w', "windows", "every window of up to 3, 6 or any number of actions", .option = "windows",
         .resets = "spans"},
        {'b', "by", "by words, meaning or both", .option = "by", .resets = "threshold"}),
    .first_focus = INTENTIONS,
    .layout = layout,
};
