/* ROUGE as the rouge-score package computes it with its stemmer. It sees only ASCII letters and
 * digits, so text in another script scores 0. The time goes as the product of the two lengths. */
#pragma once

#include "util/error.h"

/* F measures, from 0 to 1. */
typedef struct {
    double rouge_1; /* unigrams */
    double rouge_2; /* bigrams */
    double rouge_l; /* the longest common subsequence */
} RougeScores;

RougeScores rouge_score(const char *text, const char *reference);
