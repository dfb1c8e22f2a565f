/* The summaries of all sessions, or the hits of a search with why each matched. */
#include "views/views.h"

enum { HITS, ANSWERS };

static void layout(Screen *screen, Rect area)
{
    Rect above =
        rect_take_top(&area, area.height - screen_pane_height(screen, ANSWERS, area.width));
    screen_place(screen, ANSWERS, area);
    screen_place_with_preview(screen, above, 60);
}

const View search_view = {
    .name = "Search",
    .tab = 6,
    .tab_command = "summarise --list",
    .commands = "summarise find",
    .keys = VIEW_KEYS({'f', "find", "find sessions as you type, in plain words", .global = true},
                      {'L', "like", "more sessions like this one", .global = true},
                      {'b', "by", "by words, meaning or both", .option = "by"},
                      {'n', "hits", "more hits", .option = "top"},
                      {'i', "intentions", "search the stated intentions instead", .option = "in"},
                      {'w', "write", "summarise with a language model", .prompt = "summarise "}),
    .layout = layout,
};
