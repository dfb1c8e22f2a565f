#include "learn/fusion.h"

#include "learn/probabilities.h"

#include <math.h>

#define DOUBT 0.5F /* the share of a class's frequency that gaze cannot take from it */

enum { LAST = FUSION_WEIGHTS - 1 };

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
    bool right[FUSION_WEIGHTS];
    for (size_t i = 0; i < FUSION_WEIGHTS; i++) {
        fusion_apply(fusion, (double)i / LAST, of_actions, of_gaze, fused);
        right[i] = probabilities_rank(fused, fusion->classes, truth) == 0;
    }
    for (size_t i = 0; i < FUSION_WEIGHTS; i++) {
        trial->right[i] += right[i];
        trial->changed[i][0] += right[i] != right[0];
        trial->changed[i][1] += right[i] != right[LAST];
    }
}

double fusion_weight(const FusionTrial *trial)
{
    const double *right = trial->right;
    size_t best = 1;
    for (size_t i = 2; i < LAST; i++)
        if (right[i - 1] + 2 * right[i] + right[i + 1] >
            right[best - 1] + 2 * right[best] + right[best + 1])
            best = i;
    size_t alone = right[LAST] > right[0] ? LAST : 0;
    bool leads = right[best] - right[alone] > sqrt(trial->changed[best][alone > 0]);
    bool in_doubt = fabs(right[LAST] - right[0]) < 2 * sqrt(trial->changed[LAST][0]);
    return (double)(leads || in_doubt ? best : alone) / LAST;
}
