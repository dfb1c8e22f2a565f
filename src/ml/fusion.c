#include "ml/fusion.h"

#include "ml/probabilities.h"

#include <math.h>

#define MIN_LIFT 0.5F /* gaze can at most halve the probability of a class */

enum { LAST = FUSION_WEIGHTS - 1 }; /* the index of gaze alone; 0 is that of actions alone */

void fusion_apply(const Fusion *fusion, double weight, const float *action_probs,
                  const float *gaze_probs, float *fused)
{
    float gaze_weight = (float)weight;
    if (fusion->rule == FUSION_MEAN || gaze_weight == 0 || gaze_weight == 1) {
        for (size_t k = 0; k < fusion->classes; k++)
            fused[k] = (1 - gaze_weight) * action_probs[k] + gaze_weight * gaze_probs[k];
        return;
    }
    /* The lift is how much likelier gaze makes a class than its frequency in training. */
    float sum = 0;
    for (size_t k = 0; k < fusion->classes; k++) {
        float lift = fusion->frequencies[k] > 0
                         ? MIN_LIFT + (1 - MIN_LIFT) * gaze_probs[k] / fusion->frequencies[k]
                         : 1;
        sum += fused[k] = action_probs[k] * powf(lift, gaze_weight / (1 - gaze_weight));
    }
    for (size_t k = 0; sum > 0 && k < fusion->classes; k++)
        fused[k] /= sum;
}

/* What a weighted prediction is compared with: the actions alone, or the gaze alone. */
enum { VS_ACTIONS, VS_GAZE };

void fusion_search_add(const Fusion *fusion, FusionSearch *search, const float *action_probs,
                       const float *gaze_probs, uint32_t label)
{
    g_autofree float *fused = g_new0(float, fusion->classes);
    bool correct[FUSION_WEIGHTS];
    for (size_t i = 0; i < FUSION_WEIGHTS; i++) {
        fusion_apply(fusion, (double)i / LAST, action_probs, gaze_probs, fused);
        correct[i] = probabilities_rank(fused, fusion->classes, label) == 0;
    }
    for (size_t i = 0; i < FUSION_WEIGHTS; i++) {
        search->correct[i] += correct[i];
        search->disagreements[i][VS_ACTIONS] += correct[i] != correct[0];
        search->disagreements[i][VS_GAZE] += correct[i] != correct[LAST];
    }
}

double fusion_search_best(const FusionSearch *search)
{
    const double *correct = search->correct;
    /* Each weight is averaged with its neighbours, so that a lucky peak does not win. */
    size_t best = 1;
    for (size_t i = 2; i < LAST; i++)
        if (correct[i - 1] + 2 * correct[i] + correct[i + 1] >
            correct[best - 1] + 2 * correct[best] + correct[best + 1])
            best = i;
    size_t alone = correct[LAST] > correct[0] ? LAST : 0;
    /* The root of the disagreements is the standard error of a difference, as in McNemar's test. */
    bool leads = correct[best] - correct[alone] >
                 sqrt(search->disagreements[best][alone == LAST ? VS_GAZE : VS_ACTIONS]);
    bool in_doubt =
        fabs(correct[LAST] - correct[0]) < 2 * sqrt(search->disagreements[LAST][VS_ACTIONS]);
    return (double)(leads || in_doubt ? best : alone) / LAST;
}
