/* One classification tree (CART) of a random forest; see forest.h. It is grown on a bootstrap
 * sample of the rows. Each node takes the split with the least Gini impurity among a random square
 * root of the columns. */
#pragma once

#include "ml/dense.h"
#include "ml/sparse.h"
#include "util/random.h"

enum { TREE_DEPTH_STEP = 10 };

/* The training rows in order of label, with each value replaced by the number of its bin. */
typedef struct {
    size_t rows, columns, classes;
    uint16_t *bins;     /* in column-major order */
    float **thresholds; /* for each column, the largest value in each bin */
    size_t max_bins;
    uint32_t *labels;
    uint32_t *origins; /* each row's number before they were put in order */
} BinnedData;

typedef struct {
    float threshold; /* values up to this go to the next node in the array, and others to `right` */
    uint32_t column;
    uint32_t right;      /* 0 at a leaf */
    uint32_t first_prob; /* an index into `class_probs`; the next node's ends the range */
} TreeNode;

typedef struct {
    GArray *nodes; /* of TreeNode, in preorder, and then a sentinel that ends the last range */
    GArray *class_probs; /* of SparseEntry: a class, and its fraction of a node's rows */
} DecisionTree;

/* The bootstrap draws `samples` rows, at most as many as there are. If `truncatable`, the nodes at
 * each multiple of TREE_DEPTH_STEP have class probabilities as leaves do, so the tree also stands
 * for one grown only that deep. The caller clears the tree. */
DecisionTree tree_grow(const BinnedData *data, size_t samples, size_t depth, bool truncatable,
                       uint64_t seed);
void tree_clear(DecisionTree *tree);

/* To and from the fields of a saved model (see serialize.h). Unpacking fails if the fields are
 * damaged, or name a column or class out of range; `tree` starts as zero, and must be cleared
 * either way. */
GVariant *tree_pack(const DecisionTree *tree);
bool tree_unpack(GVariant *fields, size_t columns, size_t classes, DecisionTree *tree);

/* For each of the rising `depths`, adds to each row of that depth's `votes` the class
 * probabilities, times `weight`, of the node that the same row of `features` reaches within it. */
void tree_vote(const DecisionTree *tree, DenseMatrix features, float weight, const size_t *depths,
               const DenseMatrix *votes, size_t depth_count);
