/* Fits and tests one fold. All that is fitted, the vocabulary and the autoencoder included, sees
 * only its training participants. Folds can run side by side: none touches the workspace. */
#pragma once

#include "analysis/recognition/dataset.h"
#include "analysis/recognition/task_model.h"

typedef struct {
    const RecognitionDataset *dataset;
    const WindowSet *windows; /* of all the examples */
    size_t number;            /* or NO_FOLD */
    DeviceSpec venue;
    LossCallback on_autoencoder_loss, on_classifier_loss;
    /* What recognition_fold_run() sets, for the caller to free. */
    TaskModel *model;
    float *probabilities; /* a row for each window that it tests, in order */
    double seconds;       /* of fitting */
} RecognitionFold;

bool recognition_fold_run(RecognitionFold *fold, const Job *job, GError **error);
