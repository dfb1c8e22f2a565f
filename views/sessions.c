/* The sessions, with the summary of the one at the cursor. */
#include "views/views.h"

static void layout(Screen *screen, Rect area)
{
    screen_place_with_preview(screen, area, 60);
}

const View sessions_view = {
    .name = "Sessions",
    .tab = 1,
    .tab_command = "sessions",
    .commands = "sessions",
    .empty_text = "There are no sessions yet. Type\n\n  :import PATH   to load logs from a file, a "
                  "folder or an archive\n  :demo          to look round a small simulated study",
    .keys = VIEW_KEYS(
        {'t', "label", "change its task", .prompt = "label {} --task ",
         .argument_label = "its task: "},
        {'i', "import", "import more logs", .prompt = "import "},
        {'m', "measures", "typing and pointing measures", .runs = "measures"},
        {'v', "gaze", "its scan path and heat map, of the gaze or the mouse", .runs = "gaze -- {}"},
        {'d', "distances", "distances between the tasks' mouse trajectories", .runs = "distances"}),
    .layout = layout,
};
