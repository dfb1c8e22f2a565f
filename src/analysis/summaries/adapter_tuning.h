/* Trains a LoRA adapter on a FinetuneDataset and saves it to a folder in PEFT's format. A
 * checkpoint is written there every minute and on a cancel, and a later run with the same data and
 * settings resumes from it. */
#pragma once

#include "analysis/summaries/finetune_dataset.h"

typedef struct {
    const char *folder;
    size_t rank;
    FinetuneConfig training;
    bool discard_other_checkpoint; /* start afresh, and do not fail, if it is another run's */
    /* Called after each step with the loss curve so far. */
    void (*on_step)(Job *job, const GArray *loss_curve);
} AdapterTuningConfig;

typedef struct {
    GArray *loss_curve; /* of FinetuneLossPoint; the caller frees it after a success */
    double tokens_per_second;
    bool resumed; /* from a checkpoint */
    size_t steps; /* taken in this run */
} AdapterTuningResult;

/* `data` is the configuration that `dataset` was built with. */
bool adapter_tune(const Study *study, const FinetuneDataset *dataset, FinetuneDataConfig data,
                  AdapterTuningConfig config, AdapterTuningResult *result, GError **error);

/* Makes an adapter's folder, and fails unless it can be written to. */
bool adapter_check_folder(const char *folder, GError **error);
/* A model's name as an adapter records it: a folder's path is made absolute, so that the adapter
 * works from anywhere, and a URL loses any key. The caller frees it. */
char *adapter_recorded_name(const char *name);
/* Writes PEFT's two files. */
bool adapter_save(const Study *study, const char *folder, const char *config, GBytes *weights,
                  GError **error);
