/* ROUGE as the rouge-score package computes it with its stemmer. It sees only ASCII letters and
 * digits, so text in another script scores 0. The time goes as the product of the two lengths. */
#pragma once

#include "util/error.h"

/* F measures, from 0 to 1. */
typedef struct {
    double rouge_1; /* ROUGE-1: of words */
    double rouge_2; /* ROUGE-2: of pairs of neighbours */
    double rouge_l; /* ROUGE-L: of the longest common subsequence */
} RougeScores;

RougeScores rouge_score(const char *text, const char *reference);
