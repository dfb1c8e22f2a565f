/* A random forest, as scikit-learn grows one by default, except that continuous features are first
 * put into 128 quantile bins. The trees grow in parallel, and the result does not depend on the
 * number of threads. The caller frees a fitted or unpacked forest. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

typedef struct Forest Forest;

typedef struct {
    size_t trees, depth;
} ForestSize;

typedef struct {
    ForestSize size;
    bool truncatable; /* it can also predict as if its depth were 10, 20 and so on */
    bool categorical; /* the features are whole numbers, each of which is a bin of its own */
    uint64_t seed;
    size_t max_samples; /* the most rows that a tree's bootstrap draws; 0 for no limit */
} ForestConfig;

/* `features` must have a row. NULL if `job` is cancelled. */
Forest *forest_fit(DenseMatrix features, const uint32_t *labels, size_t classes,
                   ForestConfig config, Job *job, GError **error);
void forest_free(Forest *forest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forest, forest_free)

ForestSize forest_size(const Forest *forest);
/* Fills in each row's class probabilities, from the first `size.trees` trees cut at `size.depth`.
 */
void forest_predict_proba(const Forest *forest, ForestSize size, DenseMatrix features,
                          DenseMatrix probabilities, Job *job);

/* The sizes for a grid search. Each list rises, and has at least one number. */
typedef struct {
    const size_t *trees, *depths;
    size_t tree_count, depth_count;
} ForestGrid;

/* The size whose predictions of `labels` have the least Brier score, which tells sizes apart on far
 * fewer rows than accuracy does. Of equally good ones it is the smallest. */
ForestSize forest_best_size(const Forest *forest, ForestGrid grid, DenseMatrix features,
                            const uint32_t *labels, size_t classes, Job *job);

/* To and from the fields of a saved model (see serialize.h). The packed GVariant is floating.
 * Unpacking returns NULL if the fields are damaged. */
GVariant *forest_pack(const Forest *forest);
Forest *forest_unpack(GVariant *fields, size_t columns, size_t classes);
