/* How long a fold will take on one thread, or on a card. For a network it times a few steps of
 * training. */
#pragma once

#include "analysis/recognition/dataset.h"

/* In seconds for each training window. */
typedef struct {
    double autoencoder, classifier;
} TrainingCost;

/* The floating-point operations of a network's training, over all its folds; 0 for a linear model.
 */
double estimate_training_flops(const RecognitionDataset *dataset);
bool estimate_training_cost(const Study *study, const RecognitionDataset *dataset, DeviceSpec venue,
                            TrainingCost *cost, GError **error);
