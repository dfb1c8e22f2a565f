/* ROUGE as the rouge-score package computes it with its stemmer. It sees only ASCII letters and
 * digits, so text in another script scores 0. The time goes as the product of the two lengths. */
#pragma once

#include "base/error.h"

/* F measures, from 0 to 1. */
typedef struct {
    double one;     /* ROUGE-1: of words */
    double two;     /* ROUGE-2: of pairs of neighbours */
    double longest; /* ROUGE-L: of the longest common subsequence */
} Rouge;

Rouge rouge_score(const char *text, const char *reference);
