/* Learning to rank with gradient-boosted regression trees. The training data are lists of rows, of
 * which one was chosen, and the loss is the cross-entropy of a softmax over each list's scores
 * (ListNet's top-one loss). A row's score is an offset that the caller gives, plus the trees' sum,
 * so with little or no data the offsets decide.
 *
 * Trees take Newton steps and grow level by level from histograms, as XGBoost's do. Each sees a
 * random share of the columns, and rows drawn in proportion to their gradients. Fitting takes
 * time linear in the rows. The caller frees the lists and the fitted trees. */
#pragma once

#include "ml/dense.h"
#include "util/job.h"

typedef struct RankingLists RankingLists;

RankingLists *ranking_lists_new(size_t columns);
void ranking_lists_free(RankingLists *lists);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankingLists, ranking_lists_free)
/* Copies a row to the list being built. No feature may be NaN. */
void ranking_lists_add_row(RankingLists *lists, const float *features, float offset,
                           bool is_chosen);
/* Ends that list, exactly one of whose rows must be chosen. */
void ranking_lists_end(RankingLists *lists);

enum { MAX_BOOSTED_DEPTH = 8 };

typedef struct {
    size_t trees;
    size_t depth; /* from 1 to MAX_BOOSTED_DEPTH */
    double learning_rate;
    double l2;           /* the penalty on leaf values, which is added to a leaf's Hessian */
    double min_hessian;  /* of a leaf, above 0; a list's rows have at most 1 between them */
    double column_share; /* that each tree may split on */
    uint64_t seed;
    size_t threads; /* which change no result; 0 means one */
} BoostingConfig;

typedef struct BoostedTrees BoostedTrees;

/* There may be no lists. Advances `job` by one for each of the config's trees, and returns NULL if
 * it is cancelled. */
BoostedTrees *boosted_trees_fit(const RankingLists *lists, BoostingConfig config, Job *job,
                                GError **error);
void boosted_trees_free(BoostedTrees *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BoostedTrees, boosted_trees_free)

/* Adds the trees' sum for each row to `scores`, which start as the rows' offsets. */
void boosted_trees_score(const BoostedTrees *model, DenseMatrix features, double *scores);
