/* Task recognition: the overall score, each task's scores, the confusion matrix, and each task's
 * top features or the training losses. */
#include "commands/recognition_options.h"
#include "views/views.h"

enum { SCORE, CLASSES, CONFUSION, TOP_FEATURES, CLASSES_WIDTH = 46 };

static void layout_wide(Screen *screen, Rect area)
{
    Rect left = rect_take_left(&area, area.width * 60 / 100);
    screen_place(screen, SCORE,
                 rect_take_top(&left, screen_pane_height(screen, SCORE, left.width)));
    Rect right = area;
    int matrix = MIN(screen_pane_height(screen, CONFUSION, left.width), left.height / 2);
    screen_place(screen, CONFUSION, rect_take_top(&left, matrix));
    screen_place(screen, TOP_FEATURES, left);
    bool has_features = result_table(screen->result, TOP_FEATURES)->chart.kind == CHART_BARS;
    int classes = MIN(screen_pane_height(screen, CLASSES, right.width), right.height / 2);
    screen_place(screen, CLASSES, rect_take_top(&right, has_features ? classes : right.height));
    screen->preview->box = right.height > 2 ? right : (Rect){0};
}

static void layout(Screen *screen, Rect area)
{
    if (rect_is_wide(area)) {
        layout_wide(screen, area);
        return;
    }
    screen_place(screen, SCORE,
                 rect_take_top(&area, screen_pane_height(screen, SCORE, area.width)));
    Rect middle = rect_take_top(
        &area, MIN(screen_pane_height(screen, CONFUSION, area.width), area.height / 2));
    screen_place(screen, CLASSES,
                 rect_take_left(&middle, MIN(CLASSES_WIDTH, middle.width * 55 / 100)));
    screen_place(screen, CONFUSION, middle);
    screen_place(screen, TOP_FEATURES, area);
}

const View tasks_view = {
    .name = "Tasks",
    .tab = 5,
    .needs = CONTENT_TASKS,
    .tab_command = "recognise",
    .commands = "recognise",
    .first_focus = TOP_FEATURES,
    .keys = VIEW_KEYS(
        {'m', "modality", "the next modality", .option = "modality", .resets = "window features"},
        {'w', "window", "the next size of window", .option = "window"},
        {'n', "encoding", "the next encoding", .option = "encoding"},
        {'t', "model", "the Transformer, or the linear model", .option = "model",
         .resets = "encoding features " NETWORK_OPTION_NAMES},
        {'c', "sweep", "compare encodings and windows", .prompt = "sweep ",
         .inherits_options = true},
        {'v', "curve", "the learning curve", .prompt = "curve ", .inherits_options = true},
        {'p', "predict", "predict the next action, or the intent",
         .prompt = "predict next --folds 5"}),
    .layout = layout,
};
