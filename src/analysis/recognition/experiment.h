/* Task recognition as a cross-validation (see crossval.h): one experiment for each configuration,
 * whose folds run side by side. Once it has run, results.h reads the outcome from the workspace. */
#pragma once

#include "analysis/crossval.h"
#include "analysis/recognition/config.h"

/* Called from any thread, a few times a second, while a Transformer trains. `curves` has an array
 * of EpochLoss for each fold. */
typedef void LossObserver(Job *job, const RecognitionConfig *config, const GPtrArray *curves);

typedef struct {
    const RecognitionConfig *configs; /* all of one modality; they must outlive the crossval */
    size_t count;
    bool final_fit;         /* also fit each configuration on every labelled session */
    LossObserver *observer; /* may be NULL */
} RecognitionRequest;

/* Loads the corpus, checks every configuration against it, and times a few training steps of each
 * Transformer that has folds left to run. Fails with ERROR_NO_DATA, saying what to change, if a
 * configuration has too little to learn from. The caller frees the result. */
Crossval *recognition_crossval_new(const Study *study, RecognitionRequest request, Shard shard,
                                   GError **error);

extern const CrossvalOps recognition_crossval_ops;
