/* Late fusion of the guesses from actions and from gaze. The weight of gaze runs from 0 to 1 in
 * tenths, and is chosen on guesses about participants whom neither classifier has seen. */
#pragma once

#include "util/error.h"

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
void fusion_apply(const Fusion *fusion, double weight, const float *action_probs,
                  const float *gaze_probs, float *fused);

/* Starts as zero. */
typedef struct {
    double correct[FUSION_WEIGHTS];
    double disagreements[FUSION_WEIGHTS]
                        [2]; /* how often it was right and an input alone was not, or the reverse */
} FusionSearch;

void fusion_search_add(const Fusion *fusion, FusionSearch *search, const float *action_probs,
                       const float *gaze_probs, uint32_t truth);
/* The weight that, with its neighbours, was right most often; unless one input is clearly the
 * better, and that weight led it by less than a standard error. */
double fusion_search_best(const FusionSearch *search);
