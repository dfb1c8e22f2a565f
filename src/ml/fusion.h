/* Late fusion of the class probabilities from actions and from gaze. The weight of gaze runs from 0
 * to 1 in tenths. To choose it, add held-out examples to a FusionSearch and take its best. */
#pragma once

#include "util/error.h"

enum { FUSION_WEIGHTS = 11 };

typedef enum {
    FUSION_MEAN,    /* the weighted mean */
    FUSION_PRODUCT, /* gaze multiplies each probability by its lift over the class's frequency */
} FusionRule;

typedef struct {
    FusionRule rule;
    size_t classes;
    const float *frequencies; /* of the classes; only for FUSION_PRODUCT */
} Fusion;

/* `fused` may be the same array as `action_probs`. */
void fusion_apply(const Fusion *fusion, double weight, const float *action_probs,
                  const float *gaze_probs, float *fused);

/* Counts for each candidate weight. It starts as zero. */
typedef struct {
    double correct[FUSION_WEIGHTS];
    /* How often exactly one of this weight and actions alone [0], or gaze alone [1], was correct.
     */
    double disagreements[FUSION_WEIGHTS][2];
} FusionSearch;

void fusion_search_add(const Fusion *fusion, FusionSearch *search, const float *action_probs,
                       const float *gaze_probs, uint32_t label);
/* The weight that, smoothed over its neighbours, was correct most often. But if one input alone is
 * clearly better than the other, and that weight leads it by less than a standard error, that input
 * gets all the weight. */
double fusion_search_best(const FusionSearch *search);
