/* Recursive feature elimination. Logistic regression (L2, C = 1) is fitted to the standardised
 * columns, the three tenths with the least squared weight are dropped, and so on again. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

/* The `keep` columns that are left, rising, as an array of uint32_t that the caller frees. It
 * overwrites `features`. */
GArray *rfe_select(DenseMatrix features, const uint32_t *labels, size_t classes, size_t keep,
                   Job *job, GError **error);
