/* Fits and tests one fold. All that is fitted, the vocabulary and the autoencoder included, sees
 * only its training participants. Folds can run side by side: none touches the workspace. */
#pragma once

#include "analysis/examples.h"
#include "analysis/task_model.h"

typedef struct {
    const Examples *examples;
    const Windows *windows; /* of all the examples */
    size_t number;          /* or NO_FOLD */
    Venue venue;
    Observer of_autoencoder, of_classifier;
    /* What fold_run() sets, for the caller to free. */
    TaskModel *model;
    float *probabilities; /* a row for each window that it tests, in order */
    double seconds;       /* of fitting */
} Fold;

bool fold_run(Fold *fold, const Job *job, GError **error);
