/* The activities, with the merge tree and the neighbours of the one at the cursor. */
#include "views/views.h"

static void layout(Screen *screen, Rect area)
{
    screen->preview->two_columns = !rect_is_wide(area);
    screen_place_with_preview(screen, area, rect_is_wide(area) ? 62 : 50);
}

const View vocabulary_view = {
    .name = "Vocabulary",
    .short_name = "Vocab",
    .tab = 2,
    .needs = CONTENT_ACTIONS | CONTENT_INPUT,
    .tab_command = "vocab",
    .commands = "vocab",
    .empty_text = "No activity matches. :vocab lists them all.",
    .keys =
        VIEW_KEYS(MODALITY_KEY,
                  {'n', "merges", "the activities of 300, 600 or 900 merges", .option = "merges"},
                  {'o', "order", "rank by count, surprise or length", .option = "sort"}),
    .layout = layout,
};
