/* Violins of the activities' lengths, with their figures where there is room. */
#include "views/views.h"

enum { FIGURES, VIOLINS, TALL_ENOUGH_FOR_VIOLINS = 20 };

static void layout(Screen *screen, Rect area)
{
    int figures = screen_pane_height(screen, FIGURES, area.width);
    bool both = area.height - figures >= TALL_ENOUGH_FOR_VIOLINS;
    screen_place(screen, VIOLINS, rect_take_top(&area, area.height - (both ? figures : 0)));
    screen_place(screen, FIGURES, area);
}

const View lengths_view = {
    .name = "Lengths",
    .short_name = "Length",
    .tab = 3,
    .needs = CONTENT_ACTIONS | CONTENT_INPUT,
    .tab_command = "lengths",
    .commands = "lengths",
    .first_focus = VIOLINS,
    .keys = VIEW_KEYS({'m', "modality", "one modality at a time", .option = "modality"}),
    .layout = layout,
};
