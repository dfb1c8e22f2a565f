/* The summaries of all sessions, or the hits of a search under the pattern that it was read as. */
#include "views/views.h"

enum { HITS, READING };

static void layout(Screen *screen, Rect area)
{
    screen_place(screen, READING,
                 rect_take_top(
                     &area, MIN(screen_pane_height(screen, READING, area.width), area.height / 2)));
    screen_place_with_preview(screen, area, 60);
}

const View search_view = {
    .name = "Search",
    .tab = 6,
    .tab_command = "summarise --list",
    .commands = "summarise find",
    .keys = VIEW_KEYS({'f', "find", "find sessions as you type, in plain words", .global = true},
                      {'!', "edit", "edit the pattern that a question was read as", .global = true},
                      {'L', "like", "more sessions like this one", .global = true},
                      {'b', "by", "by words, meaning or both", .option = "by"},
                      {'n', "hits", "more hits", .option = "top"},
                      {'i', "intentions", "search the stated intentions instead", .option = "in"},
                      {'w', "write", "summarise with a language model", .prompt = "summarise "}),
    .opens_searching = true,
    .layout = layout,
};
