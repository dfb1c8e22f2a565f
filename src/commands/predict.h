/* What `predict` and `guess` share. */
#pragma once

#include "analysis/prediction/predictor.h"
#include "commands/visual_angle.h"

extern const Option action_modality_option;

/* Gives the reading its geometry, unless `gaze` is false, and reads. `key`, if not NULL, receives
 * words for all that the trails rest on besides their sessions. */
PredictionDataset *load_prediction_dataset(CommandContext *context,
                                           PredictionDatasetConfig dataset_config, bool gaze,
                                           GString *key, GError **error);
/* --modality, or else that of the session, (which may be NULL), or else actions if there are any.
 */
bool read_action_modality(const CommandContext *context, const Session *session, Modality *modality,
                          GError **error);
