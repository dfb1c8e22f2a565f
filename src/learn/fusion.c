#include "learn/fusion.h"

#include "learn/probabilities.h"

#include <math.h>

#define DOUBT 0.5F /* the share of a class's frequency that gaze cannot take from it */

void fusion_apply(const Fusion *fusion, double weight, const float *of_actions,
                  const float *of_gaze, float *fused)
{
    float share = (float)weight;
    if (fusion->rule == FUSION_MEAN || share == 0 || share == 1) {
        for (size_t k = 0; k < fusion->classes; k++)
            fused[k] = (1 - share) * of_actions[k] + share * of_gaze[k];
        return;
    }
    float sum = 0;
    for (size_t k = 0; k < fusion->classes; k++) {
        float lift = fusion->frequencies[k] > 0
                         ? DOUBT + (1 - DOUBT) * of_gaze[k] / fusion->frequencies[k]
                         : 1;
        sum += fused[k] = of_actions[k] * powf(lift, share / (1 - share));
    }
    for (size_t k = 0; sum > 0 && k < fusion->classes; k++)
        fused[k] /= sum;
}

void fusion_try(const Fusion *fusion, FusionTrial *trial, const float *of_actions,
                const float *of_gaze, uint32_t truth)
{
    g_autofree float *fused = g_new0(float, fusion->classes);
    for (size_t i = 0; i < FUSION_WEIGHTS; i++) {
        fusion_apply(fusion, (double)i / (FUSION_WEIGHTS - 1), of_actions, of_gaze, fused);
        trial->right[i] += probabilities_rank(fused, fusion->classes, truth) == 0;
        trial->errors[i] += probabilities_error(fused, fusion->classes, truth);
    }
}

double fusion_weight(const FusionTrial *trial)
{
    size_t best = 0;
    for (size_t i = 1; i < FUSION_WEIGHTS; i++)
        best = trial->errors[i] < trial->errors[best] ? i : best;
    size_t alone = trial->right[FUSION_WEIGHTS - 1] > trial->right[0] ? FUSION_WEIGHTS - 1 : 0;
    return (double)(trial->right[best] > trial->right[alone] ? best : alone) / (FUSION_WEIGHTS - 1);
}
