/* The options of the commands that cross-validate task recognition (recognise, windows, sweep,
 * curve and differ), and the steps from those options to stored folds. */
#pragma once

#include "analysis/recognition/experiment.h"
#include "commands/crossval_options.h"

extern const Option recognition_modality_option, window_option, encoding_option, model_option,
    features_option, folds_option, layers_option, width_option, heads_option, epochs_option,
    batch_option, rate_option, decay_option, dropout_option, label_smoothing_option,
    ae_epochs_option;

/* The options that only the Transformer has. */
#define NETWORK_OPTION_NAMES                                                                       \
    "layers width heads epochs batch rate decay dropout label-smoothing ae-epochs"
/* All but --window and --encoding, which `sweep` varies. */
#define RECOGNISER_OPTIONS                                                                         \
    &recognition_modality_option, &model_option, &features_option, &folds_option, &layers_option,  \
        &width_option, &heads_option, &epochs_option, &batch_option, &rate_option, &decay_option,  \
        &dropout_option, &label_smoothing_option, &ae_epochs_option
#define RECOGNITION_OPTIONS &window_option, &encoding_option, RECOGNISER_OPTIONS

/* Reads the RECOGNITION_OPTIONS, which the command must have, and the seed. The result trains on
 * all the training windows, with their true labels. */
bool recognition_config_read(const CommandContext *context, RecognitionConfig *config,
                             GError **error);

/* Makes a cross-validation of the configurations, and passes it to crossval_execute(). The losses
 * are shown while it runs. */
bool run_recognitions(CommandContext *context, RecognitionRequest request, GError **error);
