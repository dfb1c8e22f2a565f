#include "ml/decision_tree.h"

#include "util/serialize.h"

#include <math.h>

enum {
    MAX_INSERTION_SORT = 8, /* more rows than this get a counting sort */
    ROWS_AT_ONCE = 64,      /* that go down a tree side by side */
};

/* A row of the bootstrap. */
typedef struct {
    uint32_t row, label;
    uint16_t weight; /* how often it was drawn */
    uint16_t bin;    /* in the column being tried */
} BootstrapRow;

typedef struct {
    const BinnedData *data;
    DecisionTree tree;
    size_t depth, max_features;
    bool truncatable;
    BootstrapRow *sorted;   /* room for all rows */
    uint32_t *starts;       /* of the counting sort, for each bin; zero between uses */
    uint64_t *used_bins;    /* a bit for each bin; zero between uses */
    uint32_t *listed_bins;  /* room for all bins */
    uint32_t *node_weights; /* the node's weight in each class; zero between nodes */
    uint32_t *left_weights; /* the same for the rows left of a split */
    uint32_t *present;      /* the classes that the node has */
    uint32_t *columns;      /* a permutation, which is the identity between nodes */
    uint32_t *swapped;      /* undoes the partial shuffle of `columns` */
} TreeBuilder;

typedef struct {
    size_t classes;          /* how many the node has */
    int64_t weight, squares; /* the sums of the classes' weights, and of their squares */
} Totals;

typedef struct {
    double purity; /* summed over both sides: the classes' squared weights, divided by the side's
                      weight */
    uint32_t column;
    uint16_t bin;
} Split;

/* Sorts a node's rows into `builder->sorted`. False if they all have one bin in this column. */
static bool sort_by(const TreeBuilder *builder, BootstrapRow *rows, size_t count, size_t column)
{
    const uint16_t *bins = builder->data->bins + column * builder->data->rows;
    BootstrapRow *sorted = builder->sorted;
    uint32_t *starts = builder->starts;
    if (count <= MAX_INSERTION_SORT) {
        for (size_t i = 0; i < count; i++) {
            BootstrapRow next = rows[i];
            next.bin = bins[next.row];
            size_t at = i;
            for (; at > 0 && sorted[at - 1].bin > next.bin; at--)
                sorted[at] = sorted[at - 1];
            sorted[at] = next;
        }
        return sorted[0].bin != sorted[count - 1].bin;
    }
    uint64_t *used = builder->used_bins;
    for (size_t i = 0; i < count; i++) {
        size_t bin = rows[i].bin = bins[rows[i].row];
        starts[bin]++;
        used[bin / 64] |= UINT64_C(1) << bin % 64;
    }
    if (starts[rows->bin] == count) {
        starts[rows->bin] = 0;
        used[rows->bin / 64] = 0;
        return false;
    }
    /* A node has few of the thousands of bins that a categorical column can have. */
    size_t words = (builder->data->max_bins + 63) / 64;
    uint32_t *listed = builder->listed_bins;
    size_t bin_count = 0;
    for (size_t word = 0; word < words; word++)
        for (; used[word]; used[word] &= used[word] - 1)
            listed[bin_count++] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(used[word]);
    for (uint32_t i = 0, start = 0; i < bin_count; i++) {
        uint32_t size = starts[listed[i]];
        starts[listed[i]] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        sorted[starts[rows[i].bin]++] = rows[i];
    for (size_t i = 0; i < bin_count; i++)
        starts[listed[i]] = 0;
    return true;
}

/* Tries every split of the sorted rows. Rows move to the left one by one, and the sums of squares
 * are updated. The greatest purity is the least Gini impurity. */
static void try_splits(const TreeBuilder *builder, size_t count, Totals totals, uint32_t column,
                       Split *best)
{
    const BootstrapRow *sorted = builder->sorted;
    uint32_t *left = builder->left_weights;
    int64_t weight = 0;
    int64_t squares = 0; /* of the left's classes */
    int64_t mixed = 0;   /* the sum of each class's weight on the left times its weight in all */
    for (size_t i = 0; i + 1 < count; i++) {
        BootstrapRow row = sorted[i];
        squares += (2 * (int64_t)left[row.label] + row.weight) * row.weight;
        mixed += (int64_t)builder->node_weights[row.label] * row.weight;
        left[row.label] += row.weight;
        weight += row.weight;
        if (row.bin == sorted[i + 1].bin)
            continue;
        double purity =
            (double)squares / (double)weight +
            (double)(totals.squares - 2 * mixed + squares) / (double)(totals.weight - weight);
        if (purity > best->purity)
            *best = (Split){purity, column, row.bin};
    }
    for (size_t i = 0; i < totals.classes; i++)
        left[builder->present[i]] = 0;
}

static void swap_columns(uint32_t *columns, size_t a, size_t b)
{
    uint32_t kept = columns[a];
    columns[a] = columns[b];
    columns[b] = kept;
}

/* The purity is 0 if no column can split the rows. A constant column does not count towards
 * `max_features`. */
static Split best_split(const TreeBuilder *builder, BootstrapRow *rows, size_t count, Totals totals,
                        Random *random)
{
    Split best = {0};
    size_t columns = builder->data->columns;
    size_t drawn = 0;
    for (size_t tried = 0; drawn < columns && tried < builder->max_features; drawn++) {
        builder->swapped[drawn] =
            (uint32_t)drawn + random_below(random, (uint32_t)(columns - drawn));
        swap_columns(builder->columns, drawn, builder->swapped[drawn]);
        if (sort_by(builder, rows, count, builder->columns[drawn])) {
            try_splits(builder, count, totals, builder->columns[drawn], &best);
            tried++;
        }
    }
    while (drawn-- > 0)
        swap_columns(builder->columns, drawn, builder->swapped[drawn]);
    return best;
}

static Totals count_classes(const TreeBuilder *builder, const BootstrapRow *rows, size_t count)
{
    Totals totals = {0};
    for (size_t i = 0; i < count; i++) {
        builder->present[totals.classes] = rows[i].label;
        totals.classes += builder->node_weights[rows[i].label] == 0;
        builder->node_weights[rows[i].label] += rows[i].weight;
    }
    for (size_t i = 0; i < totals.classes; i++) {
        int64_t weight = builder->node_weights[builder->present[i]];
        totals.weight += weight;
        totals.squares += weight * weight;
    }
    return totals;
}

/* A stable partition, so that each column is still read forwards. Returns how many rows go left. */
static size_t partition(const TreeBuilder *builder, BootstrapRow *rows, size_t count, Split split)
{
    const uint16_t *bins = builder->data->bins + split.column * builder->data->rows;
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        BootstrapRow row = rows[i];
        builder->sorted[i - left] = rows[left] = row;
        left += bins[row.row] <= split.bin;
    }
    memcpy(rows + left, builder->sorted, (count - left) * sizeof *rows);
    return left;
}

/* Grows a subtree. A node's seed depends only on its path, so a deeper tree has the same top. */
static void grow(TreeBuilder *builder, BootstrapRow *rows, size_t count, size_t depth,
                 uint64_t seed)
{
    Totals totals = count_classes(builder, rows, count);
    Split split = depth < builder->depth && totals.classes > 1
                      ? best_split(builder, rows, count, totals, &(Random){seed})
                      : (Split){0};
    GArray *nodes = builder->tree.nodes;
    GArray *class_probs = builder->tree.class_probs;
    size_t number = nodes->len;
    TreeNode node = {split.purity > 0 ? builder->data->thresholds[split.column][split.bin] : 0,
                     split.column, 0, class_probs->len};
    g_array_append_val(nodes, node);
    if (split.purity == 0 || (builder->truncatable && depth > 0 && depth % TREE_DEPTH_STEP == 0)) {
        g_array_set_size(class_probs, class_probs->len + (unsigned)totals.classes);
        for (size_t i = 0; i < totals.classes; i++)
            g_array_index(class_probs, SparseEntry, node.first_prob + i) = (SparseEntry){
                builder->present[i],
                (float)builder->node_weights[builder->present[i]] / (float)totals.weight};
    }
    for (size_t i = 0; i < totals.classes; i++)
        builder->node_weights[builder->present[i]] = 0;
    if (split.purity == 0)
        return;
    size_t left = partition(builder, rows, count, split);
    grow(builder, rows, left, depth + 1, random_mix(seed + 1));
    g_array_index(nodes, TreeNode, number).right = nodes->len;
    grow(builder, rows + left, count - left, depth + 1, random_mix(seed + 2));
}

DecisionTree tree_grow(const BinnedData *data, size_t depth, bool truncatable, uint64_t seed)
{
    Random random = {seed};
    g_autofree uint16_t *draws = g_new0(uint16_t, data->rows);
    for (size_t i = 0; i < data->rows; i++)
        draws[random_below(&random, (uint32_t)data->rows)]++;
    g_autofree BootstrapRow *rows = g_new0(BootstrapRow, 2 * data->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < data->rows; row++) {
        rows[count] = (BootstrapRow){row, data->labels[row], draws[row], 0};
        count += draws[row] > 0;
    }
    g_autofree uint32_t *counts =
        g_new0(uint32_t, 2 * data->max_bins + 3 * data->classes + 1 + 2 * data->columns);
    g_autofree uint64_t *used_bins = g_new0(uint64_t, data->max_bins / 64 + 1);
    TreeBuilder builder = {.data = data,
                           .tree = {g_array_new(false, false, sizeof(TreeNode)),
                                    g_array_new(false, false, sizeof(SparseEntry))},
                           .depth = depth,
                           .max_features = MAX((size_t)sqrt((double)data->columns), 1),
                           .truncatable = truncatable,
                           .sorted = rows + data->rows,
                           .starts = counts,
                           .used_bins = used_bins,
                           .listed_bins = counts + data->max_bins,
                           .node_weights = counts + 2 * data->max_bins};
    builder.left_weights = builder.node_weights + data->classes;
    builder.present = builder.left_weights + data->classes;
    builder.columns = builder.present + data->classes + 1;
    builder.swapped = builder.columns + data->columns;
    for (uint32_t column = 0; column < data->columns; column++)
        builder.columns[column] = column;
    grow(&builder, rows, count, 0, random_mix(random.state));
    g_array_append_vals(builder.tree.nodes,
                        &(TreeNode){.first_prob = builder.tree.class_probs->len}, 1);
    return builder.tree;
}

void tree_clear(DecisionTree *tree)
{
    g_clear_pointer(&tree->nodes, g_array_unref);
    g_clear_pointer(&tree->class_probs, g_array_unref);
}

/* Takes the rows down one level at a time, without a branch, so that their waits for memory
 * overlap. A row that is at a leaf stays there. */
static void descend(const TreeNode *nodes, DenseMatrix features, size_t depth, uint32_t *reached)
{
    uint32_t moving[ROWS_AT_ONCE];
    size_t count = features.rows;
    for (uint32_t row = 0; row < count; row++) {
        moving[row] = row;
        reached[row] = 0;
    }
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

void tree_vote(const DecisionTree *tree, DenseMatrix features, size_t depth, float weight,
               DenseMatrix votes)
{
    const TreeNode *nodes = &g_array_index(tree->nodes, TreeNode, 0);
    const SparseEntry *probabilities = (const SparseEntry *)(void *)tree->class_probs->data;
    for (size_t first = 0; first < features.rows; first += ROWS_AT_ONCE) {
        size_t count = MIN(ROWS_AT_ONCE, features.rows - first);
        uint32_t reached[ROWS_AT_ONCE] = {0};
        descend(nodes, (DenseMatrix){dense_row(features, first), count, features.columns}, depth,
                reached);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(probabilities + nodes[reached[i]].first_prob);
        for (size_t i = 0; i < count; i++) {
            const TreeNode *node = &nodes[reached[i]];
            float *row = dense_row(votes, first + i);
            for (size_t k = node->first_prob; k < node[1].first_prob; k++)
                row[probabilities[k].column] += weight * probabilities[k].value;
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
