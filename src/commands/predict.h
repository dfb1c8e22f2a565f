/* What `predict` shares with `guess`: choosing the modality, and loading the data. */
#pragma once

#include "analysis/prediction/predictor.h"
#include "commands/visual_angle.h"

extern const Option action_modality_option;

/* Reads --modality. Its default is actions if `session` has any (or any selected session does, when
 * `session` is NULL), and otherwise the keyboard. */
bool read_action_modality(const CommandContext *context, const Session *session, Modality *modality,
                          GError **error);

/* Loads the selected sessions, with gaze features if they have gaze; the VISUAL_ANGLE_OPTIONS then
 * set `config.px_per_degree`. The caller frees the result. */
PredictionDataset *load_dataset_with_gaze(CommandContext *context, PredictionDatasetConfig config,
                                          GError **error);
