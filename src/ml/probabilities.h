/* A row of each class's probability. */
#pragma once

#include "util/error.h"

/* Turns logarithms, which may be minus infinity, into probabilities after dividing them by
 * `temperature`. */
void probabilities_softmax(const double *logs, size_t count, double temperature, float *row);
/* From 0: how many classes come before this one. Ties go to the lower number. */
size_t probabilities_rank(const float *row, size_t count, uint32_t own);
/* Brier's score: the squared distance from certainty of the true class. */
double brier_score(const float *row, size_t count, uint32_t truth);
