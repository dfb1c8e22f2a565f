/* A random forest, as scikit-learn grows one by default, except that measurements are first put in
 * 128 bins of equal count. Trees grow side by side, and do not depend on the threads. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

typedef struct Forest Forest;

typedef struct {
    size_t trees, depth;
} ForestSize;

typedef struct {
    ForestSize size;
    bool truncatable; /* it will also be asked for the guesses of depths 10, 20 and so on */
    bool categorical; /* the features are whole numbers, each of which is a bin of its own */
    uint64_t seed;
} ForestConfig;

/* There must be a row. NULL if `job` is cancelled. */
Forest *forest_fit(DenseMatrix features, const uint32_t *labels, size_t classes,
                   ForestConfig config, Job *job, GError **error);
void forest_free(Forest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forest, forest_free)

ForestSize forest_size(const Forest *forest);
/* Fills in each row's probabilities, by the first trees of `size`, read to its depth. */
void forest_predict_proba(const Forest *forest, ForestSize size, DenseMatrix features,
                          DenseMatrix probabilities, Job *job);

/* For saving: floating fields (see serialize.h), and back. NULL if they are damaged. */
GVariant *forest_pack(const Forest *forest);
Forest *forest_unpack(GVariant *fields, size_t columns, size_t classes);
