#include "ml/forest.h"

#include "data/value.h"
#include "ml/decision_tree.h"

enum { BINS = 128, SAMPLED_FOR_BINS = 1024, MAX_BLOCK_ROWS = 4096 };

struct Forest {
    ForestSize size;
    DecisionTree *trees;
};

void forest_free(Forest *forest)
{
    for (size_t i = 0; i < forest->size.trees; i++)
        tree_clear(&forest->trees[i]);
    g_free(forest->trees);
    g_free(forest);
}

static Forest *forest_new(ForestSize size)
{
    Forest *forest = g_new(Forest, 1);
    *forest = (Forest){size, g_new0(DecisionTree, size.trees)};
    return forest;
}

typedef struct {
    DenseMatrix features;
    ForestConfig config;
    BinnedData binned;
    Forest *forest;
} ForestBuilder;

/* Chooses a column's thresholds from the quantiles of an even sample, and bins every row by binary
 * search. The last bin takes all that is above the others. */
static void bin_column(size_t column, void *data)
{
    ForestBuilder *builder = data;
    DenseMatrix features = builder->features;
    size_t count = builder->binned.max_bins;
    float *thresholds = builder->binned.thresholds[column] = g_new0(float, count);
    uint16_t *bins = builder->binned.bins + column * features.rows;
    if (builder->config.categorical) {
        for (size_t bin = 0; bin < count; bin++)
            thresholds[bin] = (float)bin;
        for (size_t row = 0; row < features.rows; row++)
            bins[row] = (uint16_t)MIN((size_t)dense_row(features, row)[column], count - 1);
        return;
    }
    float sample[SAMPLED_FOR_BINS];
    for (size_t i = 0; i < SAMPLED_FOR_BINS; i++)
        sample[i] = dense_row(features, i * features.rows / SAMPLED_FOR_BINS)[column];
    qsort(sample, SAMPLED_FOR_BINS, sizeof(float), compare_floats);
    for (size_t bin = 0; bin < BINS; bin++)
        thresholds[bin] = sample[(bin + 1) * (SAMPLED_FOR_BINS / BINS) - 1];
    for (size_t row = 0; row < features.rows; row++) {
        float value = dense_row(features, row)[column];
        size_t bin = 0;
        for (size_t step = BINS / 2; step > 0; step /= 2)
            bin += value > thresholds[bin + step - 1] ? step : 0;
        bins[row] = (uint16_t)bin;
    }
}

static void grow_tree(size_t index, void *data)
{
    ForestBuilder *builder = data;
    ForestConfig config = builder->config;
    builder->forest->trees[index] =
        tree_grow(&builder->binned, config.size.depth, config.truncatable,
                  random_mix(random_mix(config.seed) + index));
}

Forest *forest_fit(DenseMatrix features, const uint32_t *labels, size_t classes,
                   ForestConfig config, Job *job, GError **error)
{
    float largest = 0;
    for (size_t i = 0; config.categorical && i < features.rows * features.columns; i++)
        largest = MAX(largest, features.values[i]);
    g_autoptr(Forest) forest = forest_new(config.size);
    g_autofree uint16_t *bins = g_new(uint16_t, features.rows * features.columns);
    g_autofree float **thresholds = g_new0(float *, features.columns);
    ForestBuilder builder = {features,
                             config,
                             {features.rows, features.columns, classes, bins, thresholds,
                              config.categorical ? MIN((size_t)largest, UINT16_MAX) + 1 : BINS,
                              labels},
                             forest};
    bool grown = job_parallel(job, features.columns, bin_column, &builder, error) &&
                 job_parallel(job, config.size.trees, grow_tree, &builder, error);
    for (size_t column = 0; column < features.columns; column++)
        g_free(thresholds[column]);
    return grown ? g_steal_pointer(&forest) : NULL;
}

ForestSize forest_size(const Forest *forest)
{
    return forest->size;
}

typedef struct {
    const Forest *forest;
    ForestSize size;
    DenseMatrix features, probabilities;
    size_t block; /* rows in each parallel task */
} ForestBatch;

/* Predicts a block of rows one tree at a time, so that the top of the tree stays in the cache. */
static void predict_block(size_t index, void *data)
{
    const ForestBatch *batch = data;
    size_t first = index * batch->block;
    size_t count = MIN(batch->block, batch->features.rows - first);
    DenseMatrix features = {dense_row(batch->features, first), count, batch->features.columns};
    DenseMatrix votes = {dense_row(batch->probabilities, first), count,
                         batch->probabilities.columns};
    memset(votes.values, 0, count * votes.columns * sizeof(float));
    for (size_t tree = 0; tree < batch->size.trees; tree++)
        tree_vote(&batch->forest->trees[tree], features, batch->size.depth,
                  1 / (float)batch->size.trees, votes);
}

void forest_predict_proba(const Forest *forest, ForestSize size, DenseMatrix features,
                          DenseMatrix probabilities, Job *job)
{
    size_t block = MIN(features.rows / job_threads(job) + 1, MAX_BLOCK_ROWS);
    job_parallel(job, (features.rows + block - 1) / block, predict_block,
                 &(ForestBatch){forest, size, features, probabilities, block}, NULL);
}

GVariant *forest_pack(const Forest *forest)
{
    g_auto(GVariantBuilder) trees = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
    for (size_t i = 0; i < forest->size.trees; i++)
        g_variant_builder_add_value(&trees, tree_pack(&forest->trees[i]));
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert(fields, "depth", "u", (uint32_t)forest->size.depth);
    g_variant_dict_insert_value(fields, "trees", g_variant_builder_end(&trees));
    return g_variant_dict_end(fields);
}

Forest *forest_unpack(GVariant *fields, size_t columns, size_t classes)
{
    uint32_t depth = 0;
    g_autoptr(GVariant) trees = g_variant_lookup_value(fields, "trees", G_VARIANT_TYPE("aa{sv}"));
    if (!trees || g_variant_n_children(trees) == 0 ||
        !g_variant_lookup(fields, "depth", "u", &depth))
        return NULL;
    g_autoptr(Forest) forest = forest_new((ForestSize){g_variant_n_children(trees), depth});
    for (size_t i = 0; i < forest->size.trees; i++) {
        g_autoptr(GVariant) tree = g_variant_get_child_value(trees, i);
        if (!tree_unpack(tree, columns, classes, &forest->trees[i]))
            return NULL;
    }
    return g_steal_pointer(&forest);
}
