#include "ml/decision_tree.h"

#include "ml/gini_split.h"
#include "util/serialize.h"

#include <math.h>

enum { ROWS_AT_ONCE = 64 }; /* that go down a tree side by side */

typedef struct {
    const BinnedData *data;
    size_t depth, max_features;
    bool truncatable;
    SplitFinder *finder;
    TreeNode *nodes; /* room for the largest possible tree, as in `class_probs` */
    SparseEntry *class_probs;
    uint32_t node_count, prob_count;
    WeightedRow *spare; /* room for all rows */
    uint32_t *columns;  /* a permutation, which is the identity between nodes */
    uint32_t *swapped;  /* undoes the partial shuffle of `columns` */
} TreeBuilder;

typedef struct {
    GiniSplit gini;
    uint32_t column;
} Split;

static const uint16_t *column_bins(const BinnedData *data, size_t column)
{
    return data->bins + column * data->rows;
}

static void swap_columns(uint32_t *columns, size_t a, size_t b)
{
    uint32_t kept = columns[a];
    columns[a] = columns[b];
    columns[b] = kept;
}

/* The purity is 0 if no column can split the rows. A constant column does not count towards
 * `max_features`. No split beats one into two pure sides, whose purity is the node's `weight`. */
static Split best_split(const TreeBuilder *builder, uint32_t weight, Random *random)
{
    Split best = {0};
    size_t columns = builder->data->columns;
    size_t drawn = 0;
    for (size_t tried = 0;
         drawn < columns && tried < builder->max_features && best.gini.purity < weight; drawn++) {
        builder->swapped[drawn] =
            (uint32_t)drawn + random_below(random, (uint32_t)(columns - drawn));
        swap_columns(builder->columns, drawn, builder->swapped[drawn]);
        uint32_t column = builder->columns[drawn];
        GiniSplit gini = split_finder_try(builder->finder, column_bins(builder->data, column));
        if (gini.purity > best.gini.purity)
            best = (Split){gini, column};
        tried += gini.purity > 0;
    }
    while (drawn-- > 0)
        swap_columns(builder->columns, drawn, builder->swapped[drawn]);
    return best;
}

/* A stable partition, so that the rows stay in order of label, and each column is read forwards.
 * Returns how many rows go left. */
static size_t partition(const TreeBuilder *builder, WeightedRow *rows, size_t count, Split split)
{
    const uint16_t *bins = column_bins(builder->data, split.column);
    WeightedRow *right = builder->spare;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        WeightedRow row = rows[i];
        right[i - left] = rows[left] = row;
        left += bins[row.row] <= split.gini.bin;
    }
    memcpy(rows + left, right, (count - left) * sizeof *rows);
    return left;
}

/* Grows a subtree. A node's seed depends only on its path, so a deeper tree has the same top. */
static void grow(TreeBuilder *builder, WeightedRow *rows, size_t count, size_t depth, uint64_t seed)
{
    NodeClasses classes = split_finder_begin(builder->finder, rows, count);
    Split split = {0};
    if (depth < builder->depth && classes.count > 1)
        split = best_split(builder, classes.weight, &(Random){seed});
    bool is_leaf = split.gini.purity == 0;
    TreeNode *node = &builder->nodes[builder->node_count++];
    *node = (TreeNode){.first_prob = builder->prob_count};
    if (is_leaf || (builder->truncatable && depth > 0 && depth % TREE_DEPTH_STEP == 0))
        for (size_t i = 0; i < classes.count; i++)
            builder->class_probs[builder->prob_count++] = (SparseEntry){
                classes.items[i].label, (float)classes.items[i].weight / (float)classes.weight};
    if (is_leaf)
        return;
    node->column = split.column;
    node->threshold = builder->data->thresholds[split.column][split.gini.bin];
    size_t left = partition(builder, rows, count, split);
    grow(builder, rows, left, depth + 1, random_mix(seed + 1));
    node->right = builder->node_count;
    grow(builder, rows + left, count - left, depth + 1, random_mix(seed + 2));
}

/* Fills in the distinct rows of a bootstrap sample, and returns their number. */
static size_t draw_rows(const BinnedData *data, size_t samples, Random *random, WeightedRow *rows)
{
    g_autofree uint8_t *draws = g_new0(uint8_t, data->rows);
    for (size_t i = 0; i < samples; i++)
        draws[random_below(random, (uint32_t)data->rows)]++;
    size_t count = 0;
    for (uint32_t row = 0; row < data->rows; row++) {
        uint8_t weight = draws[data->origins[row]];
        rows[count] = (WeightedRow){row, weight, data->labels[row] & MAX_TREE_LABEL};
        count += weight > 0;
    }
    return count;
}

static GArray *array_of(const void *items, unsigned size, unsigned count)
{
    return g_array_append_vals(g_array_sized_new(false, false, size, count), items, count);
}

DecisionTree tree_grow(const BinnedData *data, size_t samples, size_t depth, bool truncatable,
                       uint64_t seed)
{
    Random random = {seed};
    g_autofree WeightedRow *rows = g_new(WeightedRow, 2 * data->rows);
    size_t count = draw_rows(data, samples, &random, rows);
    g_autoptr(SplitFinder) finder = split_finder_new(count, data->classes, data->max_bins);
    g_autofree TreeNode *nodes = g_new(TreeNode, 2 * count);
    g_autofree SparseEntry *class_probs =
        g_new(SparseEntry, count * (truncatable ? depth / TREE_DEPTH_STEP + 1 : 1));
    g_autofree uint32_t *columns = g_new(uint32_t, 2 * data->columns);
    for (uint32_t column = 0; column < data->columns; column++)
        columns[column] = column;
    TreeBuilder builder = {.data = data,
                           .depth = depth,
                           .max_features = MAX((size_t)sqrt((double)data->columns), 1),
                           .truncatable = truncatable,
                           .finder = finder,
                           .nodes = nodes,
                           .class_probs = class_probs,
                           .spare = rows + data->rows,
                           .columns = columns,
                           .swapped = columns + data->columns};
    grow(&builder, rows, count, 0, random_mix(random.state));
    nodes[builder.node_count++] = (TreeNode){.first_prob = builder.prob_count};
    return (DecisionTree){array_of(nodes, sizeof *nodes, builder.node_count),
                          array_of(class_probs, sizeof *class_probs, builder.prob_count)};
}

void tree_clear(DecisionTree *tree)
{
    g_clear_pointer(&tree->nodes, g_array_unref);
    g_clear_pointer(&tree->class_probs, g_array_unref);
}

/* Takes the rows `depth` levels further down from the nodes that they have `reached`. They go one
 * level at a time, without a branch, so that their waits for memory overlap. A row that is at a
 * leaf stays there. */
static void descend(const TreeNode *nodes, DenseMatrix features, size_t depth, uint32_t *reached)
{
    uint32_t moving[ROWS_AT_ONCE];
    size_t count = features.rows;
    for (uint32_t row = 0; row < count; row++)
        moving[row] = row;
    for (; count > 0 && depth > 0; depth--) {
        size_t left = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t row = moving[i];
            TreeNode node = nodes[reached[row]];
            uint32_t goes_left =
                -(uint32_t)(dense_row(features, row)[node.column] <= node.threshold);
            uint32_t next = ((reached[row] + 1) & goes_left) | (node.right & ~goes_left);
            uint32_t is_inner = -(uint32_t)(node.right != 0);
            reached[row] = (next & is_inner) | (reached[row] & ~is_inner);
            __builtin_prefetch(&nodes[next]);
            moving[left] = row;
            left += node.right != 0;
        }
        count = left;
    }
}

/* Adds to each row of `votes` the class probabilities of the node that it has reached. */
static void add_votes(const DecisionTree *tree, const uint32_t *reached, float weight,
                      DenseMatrix votes)
{
    const TreeNode *nodes = &g_array_index(tree->nodes, TreeNode, 0);
    const SparseEntry *probabilities = (const SparseEntry *)(void *)tree->class_probs->data;
    for (size_t i = 0; i < votes.rows; i++)
        __builtin_prefetch(probabilities + nodes[reached[i]].first_prob);
    for (size_t i = 0; i < votes.rows; i++) {
        const TreeNode *node = &nodes[reached[i]];
        float *row = dense_row(votes, i);
        for (size_t k = node->first_prob; k < node[1].first_prob; k++)
            row[probabilities[k].column] += weight * probabilities[k].value;
    }
}

void tree_vote(const DecisionTree *tree, DenseMatrix features, float weight, const size_t *depths,
               const DenseMatrix *votes, size_t depth_count)
{
    const TreeNode *nodes = &g_array_index(tree->nodes, TreeNode, 0);
    for (size_t first = 0; first < features.rows; first += ROWS_AT_ONCE) {
        size_t count = MIN(ROWS_AT_ONCE, features.rows - first);
        uint32_t reached[ROWS_AT_ONCE] = {0};
        for (size_t d = 0, above = 0; d < depth_count; above = depths[d++]) {
            descend(nodes, (DenseMatrix){dense_row(features, first), count, features.columns},
                    depths[d] - above, reached);
            add_votes(tree, reached, weight,
                      (DenseMatrix){dense_row(votes[d], first), count, votes[d].columns});
        }
    }
}

/* A 32-bit member of a struct, which is saved as one array with an item for each struct. */
typedef struct {
    const char *key;
    size_t offset;
} Member;

static const Member node_members[] = {{"thresholds", offsetof(TreeNode, threshold)},
                                      {"columns", offsetof(TreeNode, column)},
                                      {"right_children", offsetof(TreeNode, right)},
                                      {"first_shares", offsetof(TreeNode, first_prob)},
                                      {NULL, 0}};
static const Member class_prob_members[] = {{"classes", offsetof(SparseEntry, column)},
                                            {"shares", offsetof(SparseEntry, value)},
                                            {NULL, 0}};

static void pack_members(GVariantDict *fields, GArray *structs, const Member *members)
{
    size_t size = g_array_get_element_size(structs);
    g_autofree uint32_t *items = g_new(uint32_t, structs->len + 1);
    for (const Member *member = members; member->key; member++) {
        for (size_t i = 0; i < structs->len; i++)
            memcpy(&items[i], structs->data + i * size + member->offset, sizeof *items);
        g_variant_dict_insert_value(fields, member->key, pack_32_bit(items, structs->len));
    }
}

/* NULL if an array is missing, or their lengths differ. */
static GArray *unpack_members(GVariant *fields, unsigned size, const Member *members)
{
    g_autoptr(GArray) structs = g_array_new(false, true, size);
    for (const Member *member = members; member->key; member++) {
        g_autoptr(GArray) items = unpack_32_bit(fields, member->key);
        if (!items || (member > members && items->len != structs->len))
            return NULL;
        g_array_set_size(structs, items->len);
        for (size_t i = 0; i < items->len; i++)
            memcpy(structs->data + i * size + member->offset, &g_array_index(items, uint32_t, i),
                   sizeof(uint32_t));
    }
    return g_steal_pointer(&structs);
}

GVariant *tree_pack(const DecisionTree *tree)
{
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    pack_members(fields, tree->nodes, node_members);
    pack_members(fields, tree->class_probs, class_prob_members);
    return g_variant_dict_end(fields);
}

bool tree_unpack(GVariant *fields, size_t columns, size_t classes, DecisionTree *tree)
{
    tree->nodes = unpack_members(fields, sizeof(TreeNode), node_members);
    tree->class_probs = unpack_members(fields, sizeof(SparseEntry), class_prob_members);
    bool valid = tree->nodes && tree->class_probs && tree->nodes->len >= 2;
    for (size_t i = 0; valid && i < tree->nodes->len; i++) {
        TreeNode node = g_array_index(tree->nodes, TreeNode, i);
        valid = node.first_prob <= tree->class_probs->len && node.column < columns &&
                (!node.right || (node.right > i + 1 && node.right < tree->nodes->len - 1));
    }
    for (size_t i = 0; valid && i < tree->class_probs->len; i++)
        valid = g_array_index(tree->class_probs, SparseEntry, i).column < classes;
    return valid;
}
