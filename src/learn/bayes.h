/* Naive Bayes, as scikit-learn has it by default. */
#pragma once

#include "learn/dense.h"

typedef struct Bayes Bayes;

/* Multinomial, with one added to every count. A row is a bag of whole numbers. */
Bayes *bayes_fit_counts(Dense codes, const uint32_t *labels, size_t classes);
/* Gaussian, of the standardised columns. */
Bayes *bayes_fit_normal(Dense features, const uint32_t *labels, size_t classes);
void bayes_free(Bayes *bayes);

void bayes_guess(const Bayes *bayes, Dense features, Dense probabilities);
