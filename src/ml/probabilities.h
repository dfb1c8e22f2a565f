/* Operations on a row that has the probability of each of `count` classes. */
#pragma once

#include "util/error.h"

/* Fills in the softmax of `logs` divided by `temperature`. A logarithm may be minus infinity. */
void probabilities_softmax(const double *logs, size_t count, double temperature, float *row);
/* The most probable class. Ties go to the lower class. */
uint32_t probabilities_argmax(const float *row, size_t count);
/* How many classes are more probable than `label`. Ties go to the lower class. */
size_t probabilities_rank(const float *row, size_t count, uint32_t label);
/* The Brier score: the squared distance from the one-hot row of `label`. */
double brier_score(const float *row, size_t count, uint32_t label);
