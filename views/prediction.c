/* Prediction: methods by input, above their tests and folds. */
#include "views/views.h"

const View prediction_view = {
    .name = "Prediction",
    .commands = "predict",
    .keys = VIEW_KEYS({'m', "modality", "actions, or keys", .option = "modality"},
                      {'n', "next", "predict the next action", .prompt = "predict next ",
                       .inherits_options = true},
                      {'i', "intent", "predict the intent", .prompt = "predict intent ",
                       .inherits_options = true},
                      {'p', "guess", "what follows some actions", .prompt = "guess "}),
    .layout = layout_above_tests,
};
