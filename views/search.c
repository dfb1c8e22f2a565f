/* Sessions in words: all the summaries, or the hits of a search and why they matched. */
#include "views/view.h"

static void arrange(Screen *screen, Rect area)
{
    screen_place_with_preview(screen, area, 60);
}

const View search_view = {
    .name = "Search",
    .tab = 6,
    .opening = "summarise",
    .commands = "summarise find",
    .keys = VIEW_KEYS({'f', "find", "find sessions, in plain words", .prompt = "find "},
                      {'n', "hits", "more hits", .option = "top"},
                      {'i', "intentions", "search the stated intentions instead", .option = "in"}),
    .arrange = arrange,
};
