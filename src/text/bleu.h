/* BLEU with sacreBLEU's defaults: 13a tokens, case kept, runs of up to four tokens and exponential
 * smoothing. Start a tally at zero, add one pair or a corpus of them, and score it. */
#pragma once

#include "util/error.h"

typedef struct {
    uint64_t matches[4];       /* runs of one to four tokens that the reference has too */
    uint64_t totals[4];        /* all such runs in the texts */
    uint64_t length;           /* tokens in the texts */
    uint64_t reference_length; /* and in the references */
} BleuStats;

void bleu_add(BleuStats *stats, const char *text, const char *reference);
/* From 0 to 1. With `of_sentence`, runs longer than the text are left out of the mean; without it
 * they make the score 0. */
double bleu_score(const BleuStats *stats, bool effective_order);
