/* What people try to do, above the routes of the goal at the cursor; and the routes of one goal,
 * above the alignment of the one at the cursor. */
#include "views/views.h"

static void layout(Screen *screen, Rect area)
{
    screen_place(screen, 0,
                 rect_take_top(&area, MIN(screen_pane_height(screen, 0, area.width),
                                          area.height * 55 / 100)));
    screen->preview->box = area.height > 2 ? area : (Rect){0};
}

const View goals_view = {
    .name = "Synonyms",
    .tab = 7,
    .needs = CONTENT_ACTIONS,
    .tab_command = "goals",
    .commands = "goals",
    .menu_item = "goals",
    .enter_hint = "sessions",
    .keys = VIEW_KEYS(
        SYNONYMS_MENU,
        {'r', "routes", "the goal's routes, the shortest first", .link = "list_routes"},
        {'a', "align", "on a route: set it beside the shortest", .link = "align"},
        {'n', "name", "rename the goal", .link = "rename", .edits_link = true},
        {'m', "merge", "merge the goal with others", .link = "merge", .edits_link = true},
        {'c', "cut", "split the goal in two", .link = "split", .edits_link = true},
        {'t', "threshold", "a higher threshold, for more goals; T a lower", .option = "threshold"},
        {'b', "by", "by words, meaning or both", .option = "by", .resets = "threshold"}),
    .layout = layout,
};
