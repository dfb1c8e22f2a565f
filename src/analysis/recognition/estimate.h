/* Estimates how long the folds of task recognition will take to train, for --estimate and for the
 * progress bar. */
#pragma once

#include "analysis/recognition/dataset.h"

/* Seconds for each training window, over all epochs, on one thread or on the GPU. */
typedef struct {
    double autoencoder, classifier;
    double testing; /* its share of predicting the windows that are held out */
} TrainingCost;

static inline double training_cost_total(TrainingCost cost)
{
    return cost.autoencoder + cost.classifier + cost.testing;
}

/* The floating-point operations of training a Transformer on all the folds; 0 for a linear model.
 */
double estimate_training_flops(const RecognitionDataset *dataset);
/* For a Transformer this times a few training steps on the device, with dummy windows. A linear
 * model's cost comes from a formula. */
bool estimate_training_cost(const Study *study, const RecognitionDataset *dataset, DeviceSpec spec,
                            TrainingCost *cost, GError **error);
