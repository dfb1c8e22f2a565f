/* Recursive feature elimination (RFE). Logistic regression (L2, C = 1) is fitted to the
 * standardised columns, the 30% with the least squared weight are dropped, and that is repeated.
 *
 * It does not use logistic.h, which is sparse, class-balanced and run to convergence in doubles.
 * Here the matrices are dense and large, so a few warm-started steps run in floats on a tensor
 * device. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

/* The `keep` columns that remain, ascending, as an array of uint32_t that the caller frees. It
 * overwrites `features`. */
GArray *rfe_select(DenseMatrix features, const uint32_t *labels, size_t classes, size_t keep,
                   Job *job, GError **error);
/* Roughly how many floating-point operations rfe_select() takes. */
double rfe_flops(size_t rows, size_t columns, size_t classes);
