#include "text/bleu.h"

#include "text/metric_tokens.h"
#include "text/ngrams.h"

#include <math.h>

void bleu_add(BleuStats *stats, const char *text, const char *reference)
{
    g_autoptr(GPtrArray) hypothesis = tokens_13a(text);
    g_autoptr(GPtrArray) target = tokens_13a(reference);
    for (size_t i = 0; i < G_N_ELEMENTS(stats->totals); i++) {
        stats->matches[i] += ngrams_shared(hypothesis, target, i + 1);
        stats->totals[i] += ngrams_count(hypothesis, i + 1);
    }
    stats->length += hypothesis->len;
    stats->reference_length += target->len;
}

double bleu_score(const BleuStats *stats, bool effective_order)
{
    if (stats->matches[0] == 0)
        return 0;
    double log_sum = 0;
    double smoothed =
        1; /* replaces zero matches: a half the first time, then a quarter, and so on */
    size_t orders = 0;
    for (; orders < G_N_ELEMENTS(stats->totals) && stats->totals[orders] > 0; orders++) {
        double matches = (double)stats->matches[orders];
        if (matches == 0) {
            smoothed /= 2;
            matches = smoothed;
        }
        log_sum += log(matches / (double)stats->totals[orders]);
    }
    if (orders < G_N_ELEMENTS(stats->totals) && !effective_order)
        return 0;
    double log_brevity = fmin(1 - (double)stats->reference_length / (double)stats->length, 0);
    return exp(log_brevity + log_sum / (double)orders);
}
