/* One classification tree of a forest (see forest.h): a bootstrap of the rows, and at each node the
 * split with the least Gini impurity among the square root of the columns. */
#pragma once

#include "base/random.h"
#include "learn/sparse.h"

enum { DEPTH_STEP = 10 };

/* The training rows, with each value replaced by the number of its bin. */
typedef struct {
    size_t rows, columns, classes;
    uint16_t *bins;   /* column after column */
    float **ceilings; /* for each column, the largest value in each bin */
    size_t most_bins;
    const uint32_t *labels;
} Binned;

typedef struct {
    float ceiling; /* values up to this go to the next node, and the others to `right` */
    uint32_t column;
    uint32_t right; /* 0 at a leaf */
    uint32_t
        shares; /* where its classes start among the tree's; they end where the next node's start */
} TreeNode;

typedef struct {
    GArray *nodes;  /* of TreeNode, parents first, and then one that only ends the last's shares */
    GArray *shares; /* of Feature: a class, and its share of a node's rows */
} Tree;

/* With `cuttable`, the nodes at each multiple of DEPTH_STEP have shares as leaves do, so the tree
 * also stands for one grown only that deep. */
Tree tree_grow(const Binned *data, size_t depth, bool cuttable, uint64_t seed);
void tree_clear(Tree *tree);

/* For saving: floating fields (see packing.h), and back. The latter fails if they are damaged, or
 * name a column or class out of range; `tree` starts as zero, and must be cleared either way. */
GVariant *tree_pack(const Tree *tree);
bool tree_unpack(GVariant *fields, size_t columns, size_t classes, Tree *tree);

/* Adds `weight` times the shares of the node that a row reaches within `depth`. */
static inline void tree_vote(const Tree *tree, const float *row, size_t depth, float weight,
                             float *votes)
{
    const TreeNode *nodes = (const TreeNode *)(void *)tree->nodes->data;
    const TreeNode *node = nodes;
    for (; node->right && depth > 0; depth--)
        node = row[node->column] <= node->ceiling ? node + 1 : nodes + node->right;
    for (size_t i = node->shares; i < node[1].shares; i++)
        votes[g_array_index(tree->shares, Feature, i).column] +=
            weight * g_array_index(tree->shares, Feature, i).value;
}
