/* Multinomial logistic regression on sparse features, with an L2 penalty and balanced class
 * weights: each class carries the same total weight, however few its rows. It is fitted on one
 * thread by dual coordinate ascent, which needs no more epochs for more rows, and a float of memory
 * for each row and class. The caller frees a model. */
#pragma once

#include "ml/sparse.h"
#include "util/job.h"
#include "util/progress.h"

typedef struct {
    size_t feature_count, class_count;
    double *weights; /* a row of class_count for each feature, and a last row of intercepts */
} LogisticRegression;

/* All weights are zero. */
LogisticRegression *logistic_new(size_t feature_count, size_t class_count);
void logistic_free(LogisticRegression *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogisticRegression, logistic_free)

static inline size_t logistic_size(const LogisticRegression *model)
{
    return (model->feature_count + 1) * model->class_count;
}

/* Minimises the summed log loss plus half the squared weights (C = 1). NULL if `job` is cancelled.
 */
LogisticRegression *logistic_fit(const SparseMatrix *features, const uint32_t *labels,
                                 size_t class_count, Progress progress, const Job *job,
                                 GError **error);
/* Fills in each class's probability for one row, and returns the likeliest class. */
uint32_t logistic_predict(const LogisticRegression *model, const SparseMatrix *features, size_t row,
                          double *probabilities);
