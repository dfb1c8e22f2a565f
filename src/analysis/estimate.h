/* How long a fold will take on one thread. For a network it times a few steps of training. */
#pragma once

#include "analysis/examples.h"

/* In seconds for each training window. */
typedef struct {
    double autoencoder, classifier;
} Pace;

bool estimate_pace(const Study *study, const Examples *examples, Pace *pace, GError **error);
