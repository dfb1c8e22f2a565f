/* Runs cross-validations. Folds run side by side, and each is stored as soon as it ends, so a run
 * that is interrupted goes on from there. results.h reads what they found. */
#pragma once

#include "analysis/recognition/config.h"
#include "analysis/study.h"

typedef struct {
    float epoch, loss;
} EpochLoss;

typedef struct Experiment Experiment;

/* Every `count`th fit, from number `index`, which counts from 1. */
typedef struct {
    size_t index, count;
} Shard;

#define ALL_FITS ((Shard){1, 1})

typedef struct {
    const RecognitionConfig *config;
    size_t fold;
} Fit;

/* Finds which folds are not yet stored. `keeping` adds a fit on every labelled session. The plans,
 * all of one modality, must outlive it. Fails with ERROR_NO_DATA, saying what to change, if one of
 * them has too little to learn from. */
Experiment *experiment_new(const Study *study, const RecognitionConfig *configs, size_t count,
                           bool keeping, Shard shard, GError **error);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

typedef struct {
    size_t fits, stored; /* in all, and done already */
    double seconds;      /* that the rest should take */
} Outlook;

Outlook experiment_outlook(const Experiment *experiment);
/* Of Fit: all of its shard, stored or not. */
const GArray *experiment_fits(const Experiment *experiment);

/* Told from any thread, a few times a second, how the losses of the running plan stand: an array of
 * EpochLoss for each fold. */
typedef struct {
    void (*report)(const RecognitionConfig *config, const GPtrArray *curves, void *data);
    void *data;
} LossWatcher;

bool experiment_run(Experiment *experiment, LossWatcher watcher, GError **error);
