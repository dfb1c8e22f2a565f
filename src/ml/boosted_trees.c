#include "ml/boosted_trees.h"

#include "data/value.h"
#include "ml/bins.h"
#include "ml/probabilities.h"
#include "util/random.h"
#include "util/thread_pool.h"

#include <math.h>

enum {
    BINS = 64,
    SAMPLED_FOR_BINS = 4096,
    ROWS_AT_ONCE = 8,  /* that go down a tree side by side, since one row's steps wait for memory */
    BLOCK_ROWS = 1024, /* that a thread takes at once */
    BLOCK_LISTS = 64,
    COLUMNS_AT_ONCE = 4,
    LOOK_AHEAD = 12, /* rows */
};

/* A row whose gradient is at least this large is always drawn for a tree. */
#define SURE_GRADIENT 0.15F

struct RankingLists {
    size_t columns;
    GArray *features; /* of float, row by row */
    GArray *offsets;  /* of double, for each row */
    GArray *ends;     /* of uint32_t: the row after each list's last */
    GArray *chosen;   /* of uint32_t: each list's chosen row */
};

RankingLists *ranking_lists_new(size_t columns)
{
    RankingLists *lists = g_new(RankingLists, 1);
    *lists = (RankingLists){columns, g_array_new(false, false, sizeof(float)),
                            g_array_new(false, false, sizeof(double)),
                            g_array_new(false, false, sizeof(uint32_t)),
                            g_array_new(false, false, sizeof(uint32_t))};
    return lists;
}

void ranking_lists_free(RankingLists *lists)
{
    g_array_unref(lists->features);
    g_array_unref(lists->offsets);
    g_array_unref(lists->ends);
    g_array_unref(lists->chosen);
    g_free(lists);
}

void ranking_lists_add_row(RankingLists *lists, const float *features, float offset, bool is_chosen)
{
    if (is_chosen)
        g_array_append_val(lists->chosen, lists->offsets->len);
    g_array_append_vals(lists->features, features, (unsigned)lists->columns);
    g_array_append_vals(lists->offsets, &(double){offset}, 1);
}

void ranking_lists_end(RankingLists *lists)
{
    g_array_append_val(lists->ends, lists->offsets->len);
    g_assert(lists->chosen->len == lists->ends->len);
}

/* Values above the threshold go right. A node that does not split has an infinite one. */
typedef struct {
    uint32_t column;
    float threshold;
} Split;

/* Every tree is complete, and is stored as a binary heap is: node 1 is the root, and node n has the
 * children 2n and 2n + 1. So a row goes down it without a branch. */
struct BoostedTrees {
    size_t trees, depth;
    Split *splits; /* 2^depth for each tree, of which the first is unused */
    float *leaves; /* 2^depth for each tree */
};

void boosted_trees_free(BoostedTrees *model)
{
    g_free(model->splits);
    g_free(model->leaves);
    g_free(model);
}

void boosted_trees_score(const BoostedTrees *model, DenseMatrix features, double *scores)
{
    size_t width = (size_t)1 << model->depth;
    for (size_t first = 0; first < features.rows; first += ROWS_AT_ONCE) {
        const float *rows[ROWS_AT_ONCE];
        float sums[ROWS_AT_ONCE] = {0};
        for (size_t k = 0; k < ROWS_AT_ONCE; k++)
            rows[k] = dense_row(features, MIN(first + k, features.rows - 1));
        for (size_t tree = 0; tree < model->trees; tree++) {
            const Split *splits = model->splits + tree * width;
            size_t nodes[ROWS_AT_ONCE];
            for (size_t k = 0; k < ROWS_AT_ONCE; k++)
                nodes[k] = 1;
            for (size_t level = 0; level < model->depth; level++)
                _Pragma("GCC unroll 8") for (size_t k = 0; k < ROWS_AT_ONCE; k++)
                {
                    Split split = splits[nodes[k]];
                    nodes[k] = 2 * nodes[k] + (rows[k][split.column] > split.threshold);
                }
            for (size_t k = 0; k < ROWS_AT_ONCE; k++)
                sums[k] += model->leaves[tree * width + nodes[k] - width];
        }
        for (size_t k = 0; k < ROWS_AT_ONCE && first + k < features.rows; k++)
            scores[first + k] += sums[k];
    }
}

/* The first and second derivatives of the loss by a row's score, or their sums over rows. */
typedef float Derivatives __attribute__((vector_size(2 * sizeof(float))));
enum { GRADIENT, HESSIAN };

/* Vectors with a lane for each of some columns, and for each of some rows. */
typedef float ColumnFloats __attribute__((vector_size(COLUMNS_AT_ONCE * sizeof(float))));
typedef int32_t ColumnInts __attribute__((vector_size(sizeof(ColumnFloats))));
typedef uint8_t RowBytes __attribute__((vector_size(16), aligned(1), may_alias));

typedef struct {
    Derivatives derivatives; /* divided by the row's probability of being drawn */
    uint32_t row;
    uint32_t number; /* in the order of drawing */
} DrawnRow;

typedef struct {
    const RankingLists *lists;
    BoostingConfig config;
    size_t rows;
    size_t padded_rows; /* a multiple of BLOCK_ROWS */
    const Job *job;
    ThreadPool *pool;
    Random random;
    uint8_t *bins;        /* column by column, each of `padded_rows` */
    float *thresholds;    /* BINS for each column: the largest value of each bin */
    double *scores;       /* of each row so far */
    float *probabilities; /* of each row within its list */
    /* The tree being grown: */
    uint32_t *columns; /* a permutation, of which the tree may use the first `column_count` */
    size_t column_count;
    size_t padded_columns; /* that count, rounded up to a multiple of COLUMNS_AT_ONCE */
    DrawnRow *drawn;       /* each node's rows lie together */
    size_t drawn_count;
    uint8_t *drawn_bins;     /* `padded_columns` for each drawn row, by its number */
    Derivatives *histograms; /* one for each level; see histogram_at() */
    Split *splits;
    uint8_t split_bins[1 << MAX_BOOSTED_DEPTH]; /* the bin of each node's threshold */
    float *leaves;
} Booster;

static void booster_clear(Booster *booster)
{
    thread_pool_free(booster->pool);
    g_free(booster->bins);
    g_free(booster->thresholds);
    g_free(booster->scores);
    g_free(booster->probabilities);
    g_free(booster->columns);
    g_free(booster->drawn);
    g_free(booster->drawn_bins);
    g_free(booster->histograms);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Booster, booster_clear)

static uint8_t *column_bins(const Booster *booster, size_t column)
{
    return booster->bins + column * booster->padded_rows;
}

static float feature_at(const RankingLists *lists, size_t row, size_t column)
{
    return g_array_index(lists->features, float, row * lists->columns + column);
}

/* The thresholds are quantiles of a sample's distinct values. Half of the sample are chosen rows,
 * which are few but lie where the trees need to tell values apart. */
static void choose_thresholds(Booster *booster, size_t column)
{
    const RankingLists *lists = booster->lists;
    float sample[SAMPLED_FOR_BINS];
    for (size_t i = 0; i < SAMPLED_FOR_BINS; i++) {
        size_t row = i % 2 ? random_below(&booster->random, (uint32_t)booster->rows)
                           : g_array_index(lists->chosen, uint32_t,
                                           i * lists->chosen->len / SAMPLED_FOR_BINS);
        sample[i] = feature_at(lists, row, column);
    }
    qsort(sample, SAMPLED_FOR_BINS, sizeof(float), compare_floats);
    size_t distinct = 1;
    for (size_t i = 1; i < SAMPLED_FOR_BINS; i++)
        if (sample[i] > sample[distinct - 1])
            sample[distinct++] = sample[i];
    float *thresholds = booster->thresholds + column * BINS;
    size_t used = MIN(distinct, BINS);
    for (size_t bin = 0; bin < BINS; bin++)
        thresholds[bin] = bin + 1 < used ? sample[bin * distinct / used] : INFINITY;
}

static void bin_block(size_t block, size_t thread UNUSED, void *data)
{
    const Booster *booster = data;
    size_t columns = booster->lists->columns;
    size_t end = MIN((block + 1) * BLOCK_ROWS, booster->rows);
    for (size_t first = block * BLOCK_ROWS; first < end && !job_cancelled(booster->job);
         first += BINNED_AT_ONCE) {
        size_t count = MIN(BINNED_AT_ONCE, end - first);
        const float *features = &g_array_index(booster->lists->features, float, first *columns);
        for (size_t column = 0; column < columns; column++) {
            const float *thresholds = booster->thresholds + column * BINS;
            uint8_t *bins = column_bins(booster, column) + first;
            for (size_t i = 0; i < count; i++)
                bins[i] = (uint8_t)bin_of(features[i * columns + column], thresholds, BINS);
        }
    }
}

static void softmax_block(size_t block, size_t thread UNUSED, void *data)
{
    const Booster *booster = data;
    const uint32_t *ends = &g_array_index(booster->lists->ends, uint32_t, 0);
    size_t end = MIN((block + 1) * BLOCK_LISTS, booster->lists->ends->len);
    for (size_t list = block * BLOCK_LISTS; list < end; list++) {
        uint32_t first = list > 0 ? ends[list - 1] : 0;
        probabilities_softmax(booster->scores + first, ends[list] - first, 1,
                              booster->probabilities + first);
    }
}

static float chance_of(float gradient)
{
    return MIN(fabsf(gradient) / SURE_GRADIENT, 1);
}

/* Importance sampling of the rows by their gradients. Most rows soon have none to speak of, so a
 * tree needs only a few of each list. Returns how many were drawn. */
static size_t draw_rows(Booster *booster)
{
    const RankingLists *lists = booster->lists;
    thread_pool_run(booster->pool, ceil_div(lists->ends->len, BLOCK_LISTS), softmax_block, booster);
    const float *probabilities = booster->probabilities;
    DrawnRow *drawn = booster->drawn;
    Random random = booster->random;
    uint32_t count = 0;
    for (uint32_t list = 0, row = 0; list < lists->ends->len; list++) {
        uint32_t end = g_array_index(lists->ends, uint32_t, list);
        uint32_t chosen = g_array_index(lists->chosen, uint32_t, list);
        for (; row < end; row++) {
            float gradient = probabilities[row] - (float)(row == chosen);
            drawn[count] = (DrawnRow){{gradient, 0}, row, count};
            count += random_unit(&random) < fabsf(gradient) / SURE_GRADIENT;
        }
    }
    booster->random = random;
    for (DrawnRow *row = drawn; row < drawn + count; row++) {
        row->derivatives[HESSIAN] = probabilities[row->row] * (1 - probabilities[row->row]);
        row->derivatives /= chance_of(row->derivatives[GRADIENT]);
    }
    return count;
}

/* Copies the bins that the tree needs, so that each row's lie together. Padding repeats the last
 * column. */
static void gather_block(size_t block, size_t thread UNUSED, void *data)
{
    const Booster *booster = data;
    const size_t width = booster->padded_columns;
    const size_t first = block * BLOCK_ROWS;
    const DrawnRow *end = booster->drawn + MIN(first + BLOCK_ROWS, booster->drawn_count);
    for (size_t column = 0; column < width; column += COLUMNS_AT_ONCE) {
        const uint8_t *from[COLUMNS_AT_ONCE];
        for (size_t k = 0; k < COLUMNS_AT_ONCE; k++)
            from[k] =
                column_bins(booster, booster->columns[MIN(column + k, booster->column_count - 1)]);
        uint8_t *to = booster->drawn_bins + first * width + column;
        for (const DrawnRow *drawn = booster->drawn + first; drawn < end; drawn++, to += width) {
            size_t row = drawn->row;
            _Pragma("GCC unroll 4") for (size_t k = 0; k < COLUMNS_AT_ONCE; k++) to[k] =
                from[k][row];
        }
    }
}

/* A histogram has BINS sums for each of the tree's columns. */
static Derivatives *histogram_at(const Booster *booster, size_t level)
{
    return booster->histograms + level * booster->padded_columns * BINS;
}

static void fill_histogram(const Booster *booster, const DrawnRow *rows, size_t count,
                           Derivatives *histogram)
{
    const size_t width = booster->padded_columns;
    memset(histogram, 0, width * BINS * sizeof(Derivatives));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *later =
            booster->drawn_bins + rows[MIN(i + LOOK_AHEAD, count - 1)].number * width;
        __builtin_prefetch(later);
        __builtin_prefetch(later + width - 1);
        const uint8_t *bins = booster->drawn_bins + rows[i].number * width;
        Derivatives derivatives = rows[i].derivatives;
        Derivatives *sums = histogram;
        for (const uint8_t *end = bins + width; bins < end; bins += COLUMNS_AT_ONCE)
            _Pragma("GCC unroll 4") for (size_t k = 0; k < COLUMNS_AT_ONCE; k++, sums += BINS)
                sums[bins[k]] += derivatives;
    }
}

/* Twice the fall in the loss that a Newton step on rows with these sums would bring. */
static ColumnFloats gain_of(const Booster *booster, ColumnFloats gradients, ColumnFloats hessians)
{
    return gradients * gradients / (hessians + (float)booster->config.l2);
}

/* Where a node splits. */
typedef struct {
    float gain;    /* of both sides together */
    size_t column; /* its place among the tree's columns */
    uint8_t bin;
} BinSplit;

/* One of the derivatives in the same bin of neighbouring columns. */
static ColumnFloats across_columns(const Derivatives *sums, size_t which)
{
    const size_t step = BINS;
    return (ColumnFloats){sums[0][which], sums[step][which], sums[2 * step][which],
                          sums[3 * step][which]};
}

/* Improves on `best` with the COLUMNS_AT_ONCE columns from `first`. */
static void try_columns(const Booster *booster, const Derivatives *histogram, Derivatives total,
                        size_t first, BinSplit *best)
{
    const float least = (float)booster->config.min_hessian;
    ColumnFloats gains = {0};
    ColumnInts bins = {0};
    ColumnFloats gradients = {0};
    ColumnFloats hessians = {0};
    for (int32_t bin = 0; bin + 1 < BINS; bin++) {
        gradients += across_columns(histogram + first * BINS + bin, GRADIENT);
        hessians += across_columns(histogram + first * BINS + bin, HESSIAN);
        ColumnFloats rest = total[HESSIAN] - hessians;
        ColumnFloats gain = gain_of(booster, gradients, hessians) +
                            gain_of(booster, total[GRADIENT] - gradients, rest);
        ColumnInts better = (hessians >= least) & (rest >= least) & (gain > gains);
        gains = (ColumnFloats)((better & (ColumnInts)gain) | (~better & (ColumnInts)gains));
        bins = (better & bin) | (~better & bins);
    }
    for (size_t k = 0; k < COLUMNS_AT_ONCE && first + k < booster->column_count; k++)
        if (gains[k] > best->gain)
            *best = (BinSplit){gains[k], first + k, (uint8_t)bins[k]};
}

/* False if no split gains. */
static bool choose_split(const Booster *booster, const Derivatives *histogram, Derivatives total,
                         BinSplit *best)
{
    float unsplit = gain_of(booster, total[GRADIENT] - (ColumnFloats){0},
                            total[HESSIAN] - (ColumnFloats){0})[0];
    *best = (BinSplit){.gain = unsplit};
    for (size_t first = 0; first < booster->column_count; first += COLUMNS_AT_ONCE)
        try_columns(booster, histogram, total, first, best);
    return best->gain > unsplit;
}

/* Moves the rows that go left to the front, and returns how many they are. */
static size_t partition(const Booster *booster, BinSplit split, DrawnRow *rows, size_t count)
{
    const uint8_t *bins = column_bins(booster, booster->columns[split.column]);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        DrawnRow row = rows[i];
        rows[i] = rows[left];
        rows[left] = row;
        left += bins[row.row] <= split.bin;
    }
    return left;
}

/* Grows the subtree at `node` from its rows and their histogram, which it overwrites. */
static void grow(Booster *booster, size_t node, size_t level, DrawnRow *rows, size_t count,
                 Derivatives *histogram)
{
    Derivatives total = {0};
    for (size_t i = 0; i < count; i++)
        total += rows[i].derivatives;
    BoostingConfig config = booster->config;
    BinSplit split;
    if (level >= config.depth || !choose_split(booster, histogram, total, &split)) {
        size_t leaf = (node << (config.depth - level)) - ((size_t)1 << config.depth);
        if (level > 0) /* a constant would not change any softmax */
            booster->leaves[leaf] =
                (float)(-config.learning_rate * total[GRADIENT] / (total[HESSIAN] + config.l2));
        return;
    }
    uint32_t column = booster->columns[split.column];
    booster->splits[node] = (Split){column, booster->thresholds[(size_t)column * BINS + split.bin]};
    booster->split_bins[node] = split.bin;
    size_t left = partition(booster, split, rows, count);
    DrawnRow *const sides[] = {rows, rows + left};
    const size_t counts[] = {left, count - left};
    size_t smaller = counts[1] < counts[0];
    /* Only the smaller child's histogram is summed: the other's is what is left of the parent's. */
    Derivatives *part = histogram_at(booster, level + 1);
    if (level + 1 < config.depth) {
        fill_histogram(booster, sides[smaller], counts[smaller], part);
        for (size_t i = 0; i < booster->padded_columns * BINS; i++)
            histogram[i] -= part[i];
    }
    grow(booster, 2 * node + smaller, level + 1, sides[smaller], counts[smaller], part);
    grow(booster, 2 * node + !smaller, level + 1, sides[!smaller], counts[!smaller], histogram);
}

/* Takes the block of rows from `first` down one level. `places` has each row's node, counted from
 * the left of its level. All the rows are compared at every node, as vectors, which is faster than
 * looking up each row's own. */
static void descend(const Booster *booster, size_t first, size_t level, RowBytes *places)
{
    enum { VECTORS = BLOCK_ROWS / sizeof(RowBytes) };
    RowBytes go_right[VECTORS] = {0};
    size_t width = (size_t)1 << level;
    for (size_t place = 0; place < width; place++) {
        uint8_t limit = booster->split_bins[width + place];
        const RowBytes *bins =
            (const RowBytes *)(column_bins(booster, booster->splits[width + place].column) + first);
        for (size_t i = 0; limit < BINS && i < VECTORS; i++)
            go_right[i] |= (RowBytes)((places[i] == (uint8_t)place) & (bins[i] > limit));
    }
    for (size_t i = 0; i < VECTORS; i++)
        places[i] += places[i] + (go_right[i] & 1);
}

static void update_scores(size_t block, size_t thread UNUSED, void *data)
{
    const Booster *booster = data;
    const size_t first = block * BLOCK_ROWS;
    uint8_t places[BLOCK_ROWS] = {0};
    for (size_t level = 0; level < booster->config.depth; level++)
        descend(booster, first, level, (RowBytes *)places);
    for (size_t i = 0; i < MIN(BLOCK_ROWS, booster->rows - first); i++)
        booster->scores[first + i] += booster->leaves[places[i]];
}

static void add_tree(Booster *booster, BoostedTrees *model)
{
    size_t width = (size_t)1 << model->depth;
    booster->splits = model->splits + model->trees * width;
    booster->leaves = model->leaves + model->trees * width;
    model->trees++;
    for (size_t node = 0; node < width; node++) {
        booster->splits[node] = (Split){0, INFINITY};
        booster->split_bins[node] = BINS;
    }
    random_shuffle(&booster->random, booster->columns, booster->lists->columns);
    size_t count = booster->drawn_count = draw_rows(booster);
    thread_pool_run(booster->pool, ceil_div(count, BLOCK_ROWS), gather_block, booster);
    fill_histogram(booster, booster->drawn, count, histogram_at(booster, 0));
    grow(booster, 1, 0, booster->drawn, count, histogram_at(booster, 0));
    thread_pool_run(booster->pool, booster->padded_rows / BLOCK_ROWS, update_scores, booster);
}

BoostedTrees *boosted_trees_fit(const RankingLists *lists, BoostingConfig config, Job *job,
                                GError **error)
{
    size_t nodes = config.trees << config.depth;
    g_autoptr(BoostedTrees) model = g_new(BoostedTrees, 1);
    *model = (BoostedTrees){0, config.depth, g_new(Split, nodes), g_new0(float, nodes)};
    size_t rows = lists->offsets->len;
    if (rows == 0) {
        job_advance(job, config.trees);
        return g_steal_pointer(&model);
    }
    size_t column_count = (size_t)ceil(config.column_share * (double)lists->columns);
    size_t padded_rows = ceil_div(rows, BLOCK_ROWS) * BLOCK_ROWS;
    size_t padded_columns = ceil_div(column_count, COLUMNS_AT_ONCE) * COLUMNS_AT_ONCE;
    g_auto(Booster) booster = {
        .lists = lists,
        .config = config,
        .rows = rows,
        .padded_rows = padded_rows,
        .job = job,
        .pool = thread_pool_new(CLAMP(config.threads, 1, padded_rows / BLOCK_ROWS)),
        .random = {config.seed},
        .bins = g_new0(uint8_t, padded_rows * lists->columns),
        .thresholds = g_new(float, lists->columns *BINS),
        .scores = g_memdup2(lists->offsets->data, rows * sizeof(double)),
        .probabilities = g_new(float, rows),
        .columns = g_new(uint32_t, lists->columns),
        .column_count = column_count,
        .padded_columns = padded_columns,
        .drawn = g_new(DrawnRow, rows),
        .drawn_bins = g_new(uint8_t, rows * padded_columns),
        .histograms = g_new(Derivatives, (config.depth + 1) * padded_columns * BINS)};
    for (uint32_t column = 0; column < lists->columns; column++) {
        booster.columns[column] = column;
        choose_thresholds(&booster, column);
    }
    thread_pool_run(booster.pool, padded_rows / BLOCK_ROWS, bin_block, &booster);
    for (; model->trees < config.trees && !job_cancelled(job); job_advance(job, 1))
        add_tree(&booster, model);
    return job_check(job, error) ? g_steal_pointer(&model) : NULL;
}
