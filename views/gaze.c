/* Fixations and saccades, with their scan path and heat map. */
#include "views/views.h"

enum { EVENTS, FIRST_CHART, LIST_WIDTH = 66 };

/* The scan path marks the first point of the event at the list's cursor. */
static void follow_cursor(const Screen *screen)
{
    const Pane *events = screen->panes->pdata[EVENTS];
    Pane *path = screen->panes->pdata[FIRST_CHART];
    size_t event = pane_row(events);
    if (path->table->chart.kind != CHART_PATH || event == NO_ROW)
        return;
    size_t column = table_column(path->table, "event");
    path->cursor = event; /* every event has a point, and some have more */
    while (path->cursor + 1 < path->table->row_count &&
           (size_t)table_cell(path->table, path->cursor, column).integer < event)
        path->cursor++;
}

/* The list of events stands beside the charts if the screen is wide, and otherwise below them. */
static void layout(Screen *screen, Rect area)
{
    size_t totals = screen->panes->len - 1;
    size_t charts = totals - FIRST_CHART;
    follow_cursor(screen);
    if (rect_is_wide(area)) {
        Rect left = rect_take_left(&area, MAX(LIST_WIDTH, area.width * 45 / 100));
        int below = MIN(screen_pane_height(screen, totals, left.width), left.height / 3);
        screen_place(screen, EVENTS, rect_take_top(&left, left.height - below));
        screen_place(screen, totals, left);
        for (size_t i = 0; i < charts; i++)
            screen_place(screen, FIRST_CHART + i,
                         rect_take_top(&area, area.height / (int)(charts - i)));
        return;
    }
    Rect top = rect_take_top(&area, charts > 0 ? area.height * 2 / 3 : 0);
    for (size_t i = 0; i < charts; i++)
        screen_place(screen, FIRST_CHART + i, rect_take_left(&top, top.width / (int)(charts - i)));
    screen_place(screen, screen->focus == screen->panes->pdata[totals] ? totals : EVENTS, area);
}

const View gaze_view = {
    .name = "Gaze",
    .commands = "gaze",
    .keys = VIEW_KEYS({'d', "detector", "the next detector", .option = "detector"},
                      {'m', "mouse", "the mouse, or the gaze", .option = "of"}),
    .layout = layout,
};
