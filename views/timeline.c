/* One session's events, beside its summary and sub-goals. */
#include "views/views.h"

enum { EVENTS, FACTS };

static void layout(Screen *screen, Rect area)
{
    int columns = rect_is_wide(area) ? 1 : 2;
    screen_place(screen, EVENTS, rect_take_share(&area, 60));
    screen_flow(screen, FACTS, area, columns);
}

const View timeline_view = {
    .name = "Timeline",
    .commands = "show",
    .keys = VIEW_KEYS(
        {'v', "gaze", "its scan path and heat map, of the gaze or the mouse", .runs = "gaze -- {}",
         .inherits_options = true},
        {'p', "guess", "what comes after this step, and towards which task",
         .runs = "guess --at={}:{step}"},
        {'n', "next", "the UI elements that are likely to come next",
         .runs = "forecast --at={}:{step}"},
        {'a', "samples", "every gaze sample, or fixations and saccades", .option = "gaze"}),
    .layout = layout,
};
