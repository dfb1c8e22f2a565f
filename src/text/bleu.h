/* BLEU with sacreBLEU's defaults: 13a tokens, case kept, n-grams up to 4 and exponential
 * smoothing. Zero a BleuStats, add one pair of texts or a corpus of pairs, and score it. */
#pragma once

#include "util/error.h"

typedef struct {
    uint64_t matches[4];       /* 1- to 4-grams that the reference has too */
    uint64_t totals[4];        /* all 1- to 4-grams in the texts */
    uint64_t length;           /* tokens in the texts */
    uint64_t reference_length; /* tokens in the references */
} BleuStats;

void bleu_add(BleuStats *stats, const char *text, const char *reference);
/* From 0 to 1. Set `effective_order` for a single sentence: n-grams longer than the text are then
 * left out of the mean, where otherwise they make the score 0. */
double bleu_score(const BleuStats *stats, bool effective_order);
