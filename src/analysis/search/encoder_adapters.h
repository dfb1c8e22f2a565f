/* Tunes a sentence encoder for search or for goals, and saves the adapter in PEFT's format. */
#pragma once

#include "analysis/search/encoder_dataset.h"
#include "analysis/summaries/adapter_tuning.h"

/* `base` is as for encoder_choose(). If it has an adapter, that is tuned further, at its own rank.
 * `config.training.batch_size` counts the sessions' partners too. */
bool encoder_adapter_tune(const Study *study, const char *base, EncoderPurpose purpose,
                          const EncoderDataset *dataset, AdapterTuningConfig config,
                          AdapterTuningResult *result, GError **error);
