/* What the commands that cross-validate share: their options, and running with a word of how long
 * it will take and the losses as they fall. */
#pragma once

#include "analysis/recognition/experiment.h"
#include "commands/completed_runs.h"
#include "commands/merge.h"

enum { WINDOW_SIZES = 3 };

extern const Option recognition_modality_option, window_option, encoding_option, model_option,
    features_option, folds_option, past_option, share_option, validate_option, shuffle_option,
    layers_option, width_option, heads_option, epochs_option, batch_option, rate_option,
    decay_option, dropout_option, label_smoothing_option, ae_epochs_option, estimate_option;

#define NETWORK_OPTION_NAMES                                                                       \
    "layers width heads epochs batch rate decay dropout label-smoothing ae-epochs"
/* All but the window, the encoding and the share, which some commands vary. */
#define RECOGNISER_OPTIONS                                                                         \
    &recognition_modality_option, &model_option, &features_option, &folds_option, &layers_option,  \
        &width_option, &heads_option, &epochs_option, &batch_option, &rate_option, &decay_option,  \
        &dropout_option, &label_smoothing_option, &ae_epochs_option
#define RECOGNITION_OPTIONS                                                                        \
    &window_option, &encoding_option, RECOGNISER_OPTIONS, &share_option, &validate_option,         \
        &shuffle_option, &past_option

/* The plan that an invocation's options ask for, with the defaults that suit the sessions. */
bool recognition_config_read(const Study *study, const Invocation *invocation,
                             RecognitionConfig *config, GError **error);
/* The paper's sizes of window, and ours for actions, rising. */
const size_t *standard_windows(Modality modality);
/* How many past windows smoothing takes in. */
size_t call_past(const CommandContext *context);

/* Runs what is missing. Under --estimate it only makes the call's result say how long that would
 * take, and under --shard it runs a share into a file; then `*ran` is false. */
bool run_recognitions(CommandContext *context, const Study *study, const RecognitionConfig *configs,
                      size_t count, bool keeping, bool *ran, GError **error);

/* `curves` has an array of LossPoint for each fold. */
void losses_table(Result *result, const RecognitionConfig *config, const GPtrArray *curves);
