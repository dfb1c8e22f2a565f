/* Typing and pointing measures, and distances between trajectories. */
#include "views/views.h"

const View measures_view = {
    .name = "Measures",
    .commands = "measures distances",
    .keys = VIEW_KEYS(
        {'b', "group", "by session, participant or task", .option = "by"},
        {'c', "test", "test whether two groups of participants differ", .prompt = "differ "}),
    .layout = layout_stacked,
};
