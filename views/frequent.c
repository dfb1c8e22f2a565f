/* Activities as bars: the most frequent of each group, or those that separate two. */
#include "views/views.h"

static void layout(Screen *screen, Rect area)
{
    if (rect_is_wide(area))
        screen_place_with_preview(screen, area, 66);
    else
        screen_place(screen, 0, area);
}

const View frequent_view = {
    .name = "Frequent",
    .short_name = "Freq",
    .tab = 4,
    .needs = CONTENT_ACTIONS | CONTENT_INPUT,
    .tab_command = "frequent",
    .commands = "frequent compare",
    .empty_text = "No activity is that long, or tells the groups apart. :frequent starts again.",
    .keys = VIEW_KEYS(MODALITY_KEY, {'n', "length", "only longer activities", .option = "length"},
                      {'b', "group", "group by task, participant or interface", .option = "by"},
                      {'c', "compare", "compare two tasks or groups", .prompt = "compare "}),
    .layout = layout,
};
