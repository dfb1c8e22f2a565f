/* How long a fold will take on one thread, or on a card. For a network it times a few steps of
 * training. */
#pragma once

#include "analysis/examples.h"

/* In seconds for each training window. */
typedef struct {
    double autoencoder, classifier;
} Pace;

/* The floating-point operations of a network's training, over all its folds; 0 for a linear model.
 */
double estimate_work(const Examples *examples);
bool estimate_pace(const Study *study, const Examples *examples, Venue venue, Pace *pace,
                   GError **error);
