/* Typing and pointing measures, mean trajectories, and the distances between trajectories. */
#include "views/views.h"

const View measures_view = {
    .name = "Measures",
    .commands = "measures trajectories distances",
    .keys =
        VIEW_KEYS({'b', "group", "by session, participant or task", .option = "by"},
                  {'c', "test", "test whether conditions or groups differ", .prompt = "differ "}),
    .layout = layout_stacked,
};
