/* The rows of a statement, or the named analyses beside their SQL. */
#include "views/views.h"

static void layout(Screen *screen, Rect area)
{
    if (screen->invocation->arguments->len == 0)
        screen_place_with_preview(screen, area, 52);
    else
        screen_place(screen, 0, area);
}

const View sql_view = {
    .name = "SQL",
    .tab = 8,
    .tab_command = "query",
    .commands = "sql query",
    .empty_text = "The statement gives no rows. Press ! to edit it.",
    .keys = VIEW_KEYS({'n', "new SQL", "type a statement", .prompt = "sql "}),
    .layout = layout,
};
