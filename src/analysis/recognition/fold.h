/* Trains and tests one fold of task recognition. Everything that is fitted, the vocabulary and the
 * autoencoder included, sees only the fold's training participants. A fold does not touch the
 * workspace, so several can run side by side.
 *
 * Fill in the inputs of a zeroed RecognitionFold, run it, read the outputs, and clear it. */
#pragma once

#include "analysis/recognition/dataset.h"
#include "analysis/recognition/task_model.h"

typedef struct {
    const RecognitionDataset *dataset;
    const WindowSet *windows; /* from recognition_dataset_windows() */
    size_t number;            /* or NO_FOLD */
    DeviceSpec device;
    LossCallback on_autoencoder_loss, on_classifier_loss;
    Progress progress; /* of a linear model; a network's is told by its losses */
    /* The outputs: */
    TaskModel *model;
    float *probabilities; /* of each task: a row for each test window, in order */
    double seconds;       /* of training */
} RecognitionFold;

bool recognition_fold_run(RecognitionFold *fold, const Job *job, GError **error);
void recognition_fold_clear(RecognitionFold *fold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecognitionFold, recognition_fold_clear)
