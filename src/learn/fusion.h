/* Late fusion of the guesses from actions and from gaze. The weight of gaze runs from 0 to 1 in
 * tenths, and is chosen on guesses about participants whom neither classifier has seen. */
#pragma once

#include "base/error.h"

enum { FUSION_WEIGHTS = 11 };

typedef enum {
    FUSION_MEAN,    /* the paper's weighted mean */
    FUSION_PRODUCT, /* gaze scales the odds, by as much as it moves them from the classes'
                       frequencies */
} FusionRule;

typedef struct {
    FusionRule rule;
    size_t classes;
    const float *frequencies; /* of the classes, for a product */
} Fusion;

/* `fused` may be `of_actions`. */
void fusion_apply(const Fusion *fusion, double weight, const float *of_actions,
                  const float *of_gaze, float *fused);

/* Starts as zero. */
typedef struct {
    double errors[FUSION_WEIGHTS]; /* Brier's */
    double right[FUSION_WEIGHTS];
} FusionTrial;

void fusion_try(const Fusion *fusion, FusionTrial *trial, const float *of_actions,
                const float *of_gaze, uint32_t truth);
/* The weight with the least error, unless one input alone was right as often. */
double fusion_weight(const FusionTrial *trial);
