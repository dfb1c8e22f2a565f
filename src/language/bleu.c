#include "language/bleu.h"

#include "language/ngrams.h"
#include "language/tokens.h"

#include <math.h>

void bleu_add(BleuTally *tally, const char *text, const char *reference)
{
    g_autoptr(GPtrArray) found = tokens_13a(text);
    g_autoptr(GPtrArray) wanted = tokens_13a(reference);
    for (size_t i = 0; i < G_N_ELEMENTS(tally->totals); i++) {
        tally->matches[i] += ngrams_shared(found, wanted, i + 1);
        tally->totals[i] += ngrams_count(found, i + 1);
    }
    tally->length += found->len;
    tally->reference_length += wanted->len;
}

double bleu_score(const BleuTally *tally, bool of_sentence)
{
    if (tally->matches[0] == 0)
        return 0;
    double log_sum = 0;
    double stand_in = 1; /* for no matches: a half the first time, then a quarter, and so on */
    size_t orders = 0;
    for (; orders < G_N_ELEMENTS(tally->totals) && tally->totals[orders] > 0; orders++) {
        double matches = (double)tally->matches[orders];
        if (matches == 0) {
            stand_in /= 2;
            matches = stand_in;
        }
        log_sum += log(matches / (double)tally->totals[orders]);
    }
    if (orders < G_N_ELEMENTS(tally->totals) && !of_sentence)
        return 0;
    double log_brevity = fmin(1 - (double)tally->reference_length / (double)tally->length, 0);
    return exp(log_brevity + log_sum / (double)orders);
}
