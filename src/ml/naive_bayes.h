/* Naive NaiveBayes, as scikit-learn has it by default. */
#pragma once

#include "ml/dense.h"

typedef struct NaiveBayes NaiveBayes;

/* Multinomial, with one added to every count. A row is a bag of whole numbers. */
NaiveBayes *naive_bayes_fit_multinomial(DenseMatrix codes, const uint32_t *labels, size_t classes);
/* Gaussian, of the standardised columns. */
NaiveBayes *naive_bayes_fit_gaussian(DenseMatrix features, const uint32_t *labels, size_t classes);
void naive_bayes_free(NaiveBayes *bayes);

void naive_bayes_predict_proba(const NaiveBayes *bayes, DenseMatrix features,
                               DenseMatrix probabilities);
