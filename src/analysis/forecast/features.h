/* The features from which the trees rank a situation's candidates. */
#pragma once

#include "analysis/forecast/route_index.h"
#include "ml/dense.h"

/* A row for each candidate of a described situation, and without a page one more, which stands for
 * all other elements. The caller clears the matrix. `priors` gets each row's score before any
 * learning, as a logarithm. */
DenseMatrix candidate_features(const Situation *situation, const ChoiceCounts *counts,
                               RouteIndex *routes, GArray *priors);
size_t candidate_feature_count(void);
