#include "ml/forest.h"

#include "data/value.h"
#include "ml/bins.h"
#include "ml/decision_tree.h"
#include "ml/probabilities.h"

enum { BINS = 128, SAMPLED_FOR_BINS = 1024, MAX_BLOCK_ROWS = 4096 };
enum { MAX_BLOCK_VOTES = 1 << 17 }; /* for each depth of a grid search */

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

/* A stable counting sort. */
static void sort_by_label(BinnedData *binned, const uint32_t *labels)
{
    g_autofree size_t *starts = g_new0(size_t, binned->classes + 1);
    for (size_t row = 0; row < binned->rows; row++)
        starts[labels[row] + 1]++;
    for (size_t label = 1; label < binned->classes; label++)
        starts[label] += starts[label - 1];
    for (uint32_t row = 0; row < binned->rows; row++) {
        size_t at = starts[labels[row]]++;
        binned->labels[at] = labels[row];
        binned->origins[at] = row;
    }
}

/* A continuous column's thresholds are the quantiles of an even sample. */
static void choose_thresholds(size_t column, void *data)
{
    ForestBuilder *builder = data;
    DenseMatrix features = builder->features;
    size_t count = builder->binned.max_bins;
    float *thresholds = builder->binned.thresholds[column] = g_new0(float, count);
    if (builder->config.categorical) {
        for (size_t bin = 0; bin < count; bin++)
            thresholds[bin] = (float)bin;
        return;
    }
    float sample[SAMPLED_FOR_BINS];
    for (size_t i = 0; i < SAMPLED_FOR_BINS; i++)
        sample[i] = dense_row(features, i * features.rows / SAMPLED_FOR_BINS)[column];
    qsort(sample, SAMPLED_FOR_BINS, sizeof(float), compare_floats);
    for (size_t bin = 0; bin < BINS; bin++)
        thresholds[bin] = sample[(bin + 1) * (SAMPLED_FOR_BINS / BINS) - 1];
}

static void bin_block(size_t block, void *data)
{
    const ForestBuilder *builder = data;
    const BinnedData *binned = &builder->binned;
    size_t end = MIN((block + 1) * BINNED_AT_ONCE, binned->rows);
    for (size_t column = 0; column < binned->columns; column++) {
        uint16_t *bins = binned->bins + column * binned->rows;
        for (size_t row = block * BINNED_AT_ONCE; row < end; row++) {
            float value = dense_row(builder->features, binned->origins[row])[column];
            bins[row] = (uint16_t)(builder->config.categorical
                                       ? MIN((size_t)value, binned->max_bins - 1)
                                       : bin_of(value, binned->thresholds[column], BINS));
        }
    }
}

static void grow_tree(size_t index, void *data)
{
    ForestBuilder *builder = data;
    ForestConfig config = builder->config;
    size_t rows = builder->binned.rows;
    size_t samples = config.max_samples ? MIN(config.max_samples, rows) : rows;
    builder->forest->trees[index] =
        tree_grow(&builder->binned, samples, config.size.depth, config.truncatable,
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
    g_autofree uint32_t *sorted_labels = g_new(uint32_t, features.rows);
    g_autofree uint32_t *origins = g_new(uint32_t, features.rows);
    ForestBuilder builder = {features,
                             config,
                             {features.rows, features.columns, classes, bins, thresholds,
                              config.categorical ? MIN((size_t)largest, UINT16_MAX) + 1 : BINS,
                              sorted_labels, origins},
                             forest};
    sort_by_label(&builder.binned, labels);
    size_t blocks = (features.rows + BINNED_AT_ONCE - 1) / BINNED_AT_ONCE;
    bool grown = job_parallel(job, features.columns, choose_thresholds, &builder, error) &&
                 job_parallel(job, blocks, bin_block, &builder, error) &&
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
        tree_vote(&batch->forest->trees[tree], features, 1 / (float)batch->size.trees,
                  &batch->size.depth, &votes, 1);
}

void forest_predict_proba(const Forest *forest, ForestSize size, DenseMatrix features,
                          DenseMatrix probabilities, Job *job)
{
    size_t block = MIN(features.rows / job_threads(job) + 1, MAX_BLOCK_ROWS);
    job_parallel(job, (features.rows + block - 1) / block, predict_block,
                 &(ForestBatch){forest, size, features, probabilities, block}, NULL);
}

typedef struct {
    const Forest *forest;
    ForestGrid grid;
    DenseMatrix features;
    const uint32_t *labels;
    size_t classes;
    size_t block;   /* rows in each parallel task */
    double *scores; /* for each block and size, by trees and then by depth */
} GridSearch;

/* Walks each tree once. The votes of a smaller forest are the start of those of a larger one. */
static void score_block(size_t index, void *data)
{
    const GridSearch *search = data;
    ForestGrid grid = search->grid;
    size_t first = index * search->block;
    DenseMatrix features = {dense_row(search->features, first),
                            MIN(search->block, search->features.rows - first),
                            search->features.columns};
    g_auto(DenseMatrix) all_votes = dense_new(grid.depth_count * features.rows, search->classes);
    g_autofree DenseMatrix *votes = g_new(DenseMatrix, grid.depth_count);
    for (size_t d = 0; d < grid.depth_count; d++)
        votes[d] =
            (DenseMatrix){dense_row(all_votes, d * features.rows), features.rows, search->classes};
    double *score = search->scores + index * grid.tree_count * grid.depth_count;
    for (size_t t = 0, tree = 0; t < grid.tree_count; t++) {
        dense_scale(all_votes.values, (float)tree / (float)grid.trees[t],
                    all_votes.rows * all_votes.columns);
        for (; tree < grid.trees[t]; tree++)
            tree_vote(&search->forest->trees[tree], features, 1 / (float)grid.trees[t], grid.depths,
                      votes, grid.depth_count);
        for (size_t d = 0; d < grid.depth_count; d++, score++)
            for (size_t row = 0; row < features.rows; row++)
                *score += brier_score(dense_row(votes[d], row), search->classes,
                                      search->labels[first + row]);
    }
}

ForestSize forest_best_size(const Forest *forest, ForestGrid grid, DenseMatrix features,
                            const uint32_t *labels, size_t classes, Job *job)
{
    /* The blocks do not depend on the threads, since they decide the order of the sums. */
    size_t block = CLAMP(MIN(MAX_BLOCK_VOTES / classes, features.rows / 8), 1, MAX_BLOCK_ROWS);
    size_t blocks = (features.rows + block - 1) / block;
    size_t sizes = grid.tree_count * grid.depth_count;
    g_autofree double *scores = g_new0(double, (blocks + 1) * sizes);
    job_parallel(job, blocks, score_block,
                 &(GridSearch){forest, grid, features, labels, classes, block, scores}, NULL);
    size_t best = 0;
    for (size_t size = 0; size < sizes; size++) {
        for (size_t i = 1; i < blocks; i++)
            scores[size] += scores[i * sizes + size];
        if (scores[size] < scores[best])
            best = size;
    }
    return (ForestSize){grid.trees[best / grid.depth_count], grid.depths[best % grid.depth_count]};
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
