/* Multinomial and Gaussian naive Bayes, as scikit-learn has them by default. Fit one, predict with
 * it, and free it. */
#pragma once

#include "ml/dense.h"

typedef struct NaiveBayes NaiveBayes;

/* With Laplace smoothing. Each row of `codes` is a bag of whole numbers. */
NaiveBayes *naive_bayes_fit_multinomial(DenseMatrix codes, const uint32_t *labels, size_t classes);
/* As if the columns were standardised. A constant column is ignored. */
NaiveBayes *naive_bayes_fit_gaussian(DenseMatrix features, const uint32_t *labels, size_t classes);
void naive_bayes_free(NaiveBayes *bayes);

/* Fills in a row of `probabilities` for each row of `features`. */
void naive_bayes_predict_proba(const NaiveBayes *bayes, DenseMatrix features,
                               DenseMatrix probabilities);
