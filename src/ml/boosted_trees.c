#include "ml/boosted_trees.h"

#include "data/value.h"
#include "ml/probabilities.h"
#include "util/random.h"

#include <math.h>

enum {
    BINS = 64,
    SAMPLED_FOR_BINS = 4096,
    ROWS_AT_ONCE = 8, /* that go down a tree side by side, since one row's steps wait for memory */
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
typedef struct {
    float gradient, hessian;
} Derivatives;

typedef struct {
    uint32_t row;
    Derivatives derivatives; /* divided by the row's probability of being drawn */
} DrawnRow;

typedef struct {
    const RankingLists *lists;
    BoostingConfig config;
    size_t rows;
    Random random;
    uint8_t *bins;        /* row by row */
    float *thresholds;    /* BINS for each column: the largest value of each bin */
    double *scores;       /* of each row so far */
    float *probabilities; /* of each row within its list */
    /* The tree being grown: */
    uint32_t *columns; /* a permutation, of which the tree may use the first `column_count` */
    size_t column_count;
    DrawnRow *drawn;         /* each node's rows lie together */
    Derivatives *histograms; /* one for each level; see histogram_at() */
    Split *splits;
    uint8_t split_bins[1 << MAX_BOOSTED_DEPTH]; /* the bin of each node's threshold */
    float *leaves;
} Booster;

static void booster_clear(Booster *booster)
{
    g_free(booster->bins);
    g_free(booster->thresholds);
    g_free(booster->scores);
    g_free(booster->probabilities);
    g_free(booster->columns);
    g_free(booster->drawn);
    g_free(booster->histograms);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Booster, booster_clear)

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

static void bin_features(Booster *booster, const Job *job)
{
    size_t columns = booster->lists->columns;
    for (size_t column = 0; column < columns; column++)
        choose_thresholds(booster, column);
    for (size_t row = 0; row < booster->rows && !job_cancelled(job); row++) {
        for (size_t column = 0; column < columns; column++) {
            const float *thresholds = booster->thresholds + column * BINS;
            float value = feature_at(booster->lists, row, column);
            size_t bin = 0;
            for (size_t step = BINS / 2; step > 0; step /= 2)
                bin += step * (value > thresholds[bin + step - 1]);
            booster->bins[row * columns + column] = (uint8_t)bin;
        }
    }
}

/* Importance sampling of the rows by their gradients. Most rows soon have none to speak of, so a
 * tree needs only a few of each list. Returns how many were drawn. */
static size_t draw_rows(Booster *booster)
{
    const RankingLists *lists = booster->lists;
    size_t count = 0;
    for (uint32_t list = 0, row = 0; list < lists->ends->len; list++) {
        uint32_t end = g_array_index(lists->ends, uint32_t, list);
        uint32_t chosen = g_array_index(lists->chosen, uint32_t, list);
        probabilities_softmax(booster->scores + row, end - row, 1, booster->probabilities + row);
        for (; row < end; row++) {
            float probability = booster->probabilities[row];
            float gradient = probability - (float)(row == chosen);
            float chance = MIN(fabsf(gradient) / SURE_GRADIENT, 1);
            if (random_unit(&booster->random) < chance)
                booster->drawn[count++] =
                    (DrawnRow){row, {gradient / chance, probability * (1 - probability) / chance}};
        }
    }
    return count;
}

/* A histogram has BINS sums for each of the tree's columns. */
static Derivatives *histogram_at(const Booster *booster, size_t level)
{
    return booster->histograms + level * booster->column_count * BINS;
}

static void fill_histogram(const Booster *booster, const DrawnRow *rows, size_t count,
                           Derivatives *histogram)
{
    memset(histogram, 0, booster->column_count * BINS * sizeof(Derivatives));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bins = booster->bins + rows[i].row * booster->lists->columns;
        Derivatives derivatives = rows[i].derivatives;
        for (size_t k = 0; k < booster->column_count; k++) {
            Derivatives *sum = &histogram[k * BINS + bins[booster->columns[k]]];
            sum->gradient += derivatives.gradient;
            sum->hessian += derivatives.hessian;
        }
    }
}

/* Twice the fall in the loss that a Newton step on these rows would bring. */
static float gain_of(const Booster *booster, Derivatives sum)
{
    return sum.gradient * sum.gradient / (sum.hessian + (float)booster->config.l2);
}

/* Stores the node's best split. Returns false if none gains. */
static bool choose_split(Booster *booster, size_t node, const Derivatives *histogram,
                         Derivatives total)
{
    float least = (float)booster->config.min_hessian;
    float best = gain_of(booster, total);
    bool found = false;
    for (size_t k = 0; k < booster->column_count; k++) {
        const float *thresholds = booster->thresholds + (size_t)booster->columns[k] * BINS;
        Derivatives left = {0};
        for (size_t bin = 0; thresholds[bin] < INFINITY; bin++) {
            left.gradient += histogram[k * BINS + bin].gradient;
            left.hessian += histogram[k * BINS + bin].hessian;
            Derivatives right = {total.gradient - left.gradient, total.hessian - left.hessian};
            if (right.hessian < least)
                break;
            float gain =
                left.hessian < least ? 0 : gain_of(booster, left) + gain_of(booster, right);
            if (gain > best) {
                best = gain;
                found = true;
                booster->splits[node] = (Split){booster->columns[k], thresholds[bin]};
                booster->split_bins[node] = (uint8_t)bin;
            }
        }
    }
    return found;
}

static size_t child_of(const Booster *booster, size_t node, size_t row)
{
    return 2 * node + (booster->bins[row * booster->lists->columns + booster->splits[node].column] >
                       booster->split_bins[node]);
}

/* Moves the rows that go left to the front, and returns how many they are. */
static size_t partition(const Booster *booster, size_t node, DrawnRow *rows, size_t count)
{
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        DrawnRow row = rows[i];
        rows[i] = rows[left];
        rows[left] = row;
        left += child_of(booster, node, row.row) == 2 * node;
    }
    return left;
}

/* Grows the subtree at `node` from its rows and their histogram, which it overwrites. */
static void grow(Booster *booster, size_t node, size_t level, DrawnRow *rows, size_t count,
                 Derivatives *histogram)
{
    Derivatives total = {0};
    for (size_t i = 0; i < count; i++) {
        total.gradient += rows[i].derivatives.gradient;
        total.hessian += rows[i].derivatives.hessian;
    }
    BoostingConfig config = booster->config;
    if (level == config.depth || !choose_split(booster, node, histogram, total)) {
        size_t leaf = (node << (config.depth - level)) - ((size_t)1 << config.depth);
        if (level > 0) /* a constant would not change any softmax */
            booster->leaves[leaf] =
                (float)(-config.learning_rate * total.gradient / (total.hessian + config.l2));
        return;
    }
    size_t left = partition(booster, node, rows, count);
    DrawnRow *const sides[] = {rows, rows + left};
    const size_t counts[] = {left, count - left};
    size_t smaller = counts[1] < counts[0];
    /* Only the smaller child's histogram is summed: the other's is what is left of the parent's. */
    Derivatives *part = histogram_at(booster, level + 1);
    if (level + 1 < config.depth) {
        fill_histogram(booster, sides[smaller], counts[smaller], part);
        for (size_t i = 0; i < booster->column_count * BINS; i++) {
            histogram[i].gradient -= part[i].gradient;
            histogram[i].hessian -= part[i].hessian;
        }
    }
    grow(booster, 2 * node + smaller, level + 1, sides[smaller], counts[smaller], part);
    grow(booster, 2 * node + !smaller, level + 1, sides[!smaller], counts[!smaller], histogram);
}

static void update_scores(Booster *booster)
{
    size_t width = (size_t)1 << booster->config.depth;
    for (size_t first = 0; first < booster->rows; first += ROWS_AT_ONCE) {
        size_t count = MIN(ROWS_AT_ONCE, booster->rows - first);
        size_t nodes[ROWS_AT_ONCE];
        for (size_t k = 0; k < count; k++)
            nodes[k] = 1;
        for (size_t level = 0; level < booster->config.depth; level++)
            for (size_t k = 0; k < count; k++)
                nodes[k] = child_of(booster, nodes[k], first + k);
        for (size_t k = 0; k < count; k++)
            booster->scores[first + k] += booster->leaves[nodes[k] - width];
    }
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
    size_t count = draw_rows(booster);
    fill_histogram(booster, booster->drawn, count, histogram_at(booster, 0));
    grow(booster, 1, 0, booster->drawn, count, histogram_at(booster, 0));
    update_scores(booster);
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
    g_auto(Booster) booster = {.lists = lists,
                               .config = config,
                               .rows = rows,
                               .random = {config.seed},
                               .bins = g_new(uint8_t, rows * lists->columns),
                               .thresholds = g_new(float, lists->columns *BINS),
                               .scores = g_memdup2(lists->offsets->data, rows * sizeof(double)),
                               .probabilities = g_new(float, rows),
                               .columns = g_new(uint32_t, lists->columns),
                               .column_count = column_count,
                               .drawn = g_new(DrawnRow, rows),
                               .histograms =
                                   g_new(Derivatives, (config.depth + 1) * column_count * BINS)};
    for (uint32_t column = 0; column < lists->columns; column++)
        booster.columns[column] = column;
    bin_features(&booster, job);
    for (; model->trees < config.trees && !job_cancelled(job); job_advance(job, 1))
        add_tree(&booster, model);
    return job_check(job, error) ? g_steal_pointer(&model) : NULL;
}
