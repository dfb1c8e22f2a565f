/* Forests, naive NaiveBayes, feature elimination, contexts and fusion. */
#include "tests/support/reference.h"

#include "ml/context_tree.h"
#include "ml/decision_tree.h"
#include "ml/forest.h"
#include "ml/fusion.h"
#include "ml/naive_bayes.h"
#include "ml/probabilities.h"
#include "ml/rfe.h"
#include "stats/significance.h"

#include <math.h>

TEST(naive_bayes_and_two_way_anova_agree_with_their_peers)
{
    enum { ROWS = 30, COLUMNS = 4, CLASSES = 3 };
    const ReferenceLine *lines = reference_read("classifiers.txt");
    uint32_t labels[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        labels[i] = (uint32_t)lines[0].values[i];
    for (size_t kind = 0; kind < 2; kind++) {
        g_auto(DenseMatrix) features = dense_new(ROWS, COLUMNS);
        g_auto(DenseMatrix) found = dense_new(ROWS, CLASSES);
        for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
            features.values[i] = (float)lines[1 + 2 * kind].values[i];
        NaiveBayes *bayes = (kind ? naive_bayes_fit_gaussian
                                  : naive_bayes_fit_multinomial)(features, labels, CLASSES);
        naive_bayes_predict_proba(bayes, features, found);
        naive_bayes_free(bayes);
        for (size_t i = 0; i < (size_t)ROWS * CLASSES; i++)
            g_assert_cmpfloat_with_epsilon(found.values[i], lines[2 + 2 * kind].values[i], 1e-5);
    }
    DataSample cells[12];
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        cells[i] = (DataSample){lines[5].values + 5 * i, 5};
    Anova effects[3];
    anova_two_way(cells, 4, 3, effects);
    for (size_t i = 0; i < 3; i++) {
        g_assert_cmpfloat_with_epsilon(effects[i].f / lines[6].values[2 * i], 1, 1e-7);
        g_assert_cmpfloat_with_epsilon(effects[i].p / lines[6].values[2 * i + 1], 1, 1e-7);
    }
}

/* The weighted purity of the two sides, as a plain count. */
static double purity_of(const BinnedData *data, const uint32_t *draws, float ceiling)
{
    double purity = 0;
    for (int side = 0; side < 2; side++) {
        double counts[4] = {0};
        double total = 0;
        for (size_t row = 0; row < data->rows; row++) {
            counts[data->labels[row]] +=
                ((float)data->bins[row] > ceiling) == side ? draws[row] : 0;
            total += ((float)data->bins[row] > ceiling) == side ? draws[row] : 0;
        }
        for (size_t k = 0; total > 0 && k < 4; k++)
            purity += counts[k] * counts[k] / total;
    }
    return purity;
}

TEST(a_split_is_the_best_that_a_plain_search_finds)
{
    enum { MOST = 80, BINS = 9 };
    float ceilings[BINS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
    Random random = {5};
    for (uint64_t seed = 0; seed < 200; seed++) {
        uint16_t bins[MOST];
        uint32_t labels[MOST];
        uint32_t draws[MOST] = {0};
        uint32_t origins[MOST];
        BinnedData data = {12 + random_below(&random, MOST - 12),
                           1,
                           4,
                           bins,
                           (float *[]){ceilings},
                           BINS,
                           labels,
                           origins};
        Random bootstrap = {seed};
        for (size_t row = 0; row < data.rows; row++) {
            bins[row] = (uint16_t)random_below(&random, BINS);
            labels[row] = (uint32_t)(4 * row / data.rows);
            origins[row] = (uint32_t)row;
            draws[random_below(&bootstrap, (uint32_t)data.rows)]++;
        }
        DecisionTree tree = tree_grow(&data, data.rows, 1, false, seed);
        double best = 0;
        for (size_t bin = 0; bin < BINS; bin++)
            best = MAX(best, purity_of(&data, draws, ceilings[bin]));
        g_assert_cmpfloat_with_epsilon(
            purity_of(&data, draws, g_array_index(tree.nodes, TreeNode, 0).threshold), best, 1e-9);
        tree_clear(&tree);
    }
}

enum { ROWS = 3000, COLUMNS = 20 };

/* The class follows from columns 3 and 11, but for some noise. */
static DenseMatrix noisy_data(uint64_t seed, uint32_t labels[ROWS])
{
    Random random = {seed};
    DenseMatrix features = dense_new(ROWS, COLUMNS);
    for (size_t row = 0; row < ROWS; row++) {
        float *cells = dense_row(features, row);
        for (size_t c = 0; c < COLUMNS; c++)
            cells[c] = (float)(random_unit(&random) * (double)(c + 1));
        labels[row] =
            row % 5 ? (cells[3] > 2 ? 1U : 0) + (cells[11] > 6 ? 2U : 0) : random_below(&random, 4);
    }
    return features;
}

TEST(a_deep_forest_holds_the_smaller_ones_whatever_the_threads)
{
    uint32_t labels[ROWS];
    uint32_t truths[ROWS];
    g_auto(DenseMatrix) features = noisy_data(1, labels);
    g_auto(DenseMatrix) unseen = noisy_data(2, truths);
    g_auto(DenseMatrix) cut = dense_new(ROWS, 4);
    g_auto(DenseMatrix) grown = dense_new(ROWS, 4);
    g_autoptr(Job) job = job_new();
    job_set_threads(job, 3);
    g_autoptr(Forest) large =
        forest_fit(features, labels, 4, (ForestConfig){{20, 30}, true, false, 7, 0}, job, NULL);
    forest_predict_proba(large, (ForestSize){10, 10}, unseen, cut, job);
    job_set_threads(job, 1);
    g_autoptr(Forest) small =
        forest_fit(features, labels, 4, (ForestConfig){{10, 10}, false, false, 7, 0}, job, NULL);
    g_autoptr(GVariant) packed = g_variant_ref_sink(forest_pack(small));
    g_autoptr(Forest) unpacked = forest_unpack(packed, COLUMNS, 4);
    forest_predict_proba(unpacked, forest_size(unpacked), unseen, grown, job);
    assert_same_bytes((void *)cut.values, (void *)grown.values, sizeof(float) * ROWS * 4);
    double right = 0;
    for (size_t row = 0; row < ROWS; row++)
        right += probabilities_rank(dense_row(grown, row), 4, truths[row]) == 0;
    g_assert_cmpfloat(right / ROWS, >, 0.82); /* the noise allows 0.85 */
    g_assert_null(forest_unpack(packed, COLUMNS, 3));
    g_assert_null(forest_unpack(packed, 5, 4));
}

TEST(grid_search_agrees_with_scoring_each_size_in_turn)
{
    static const size_t trees[] = {1, 2, 3};
    static const size_t depths[] = {10, 20, 30};
    g_autoptr(Job) job = job_new();
    g_auto(DenseMatrix) predicted = dense_new(ROWS, 4);
    for (uint64_t seed = 0; seed < 6; seed++) {
        uint32_t labels[ROWS];
        g_auto(DenseMatrix) features = noisy_data(seed, labels);
        g_autoptr(Forest) forest = forest_fit(
            features, labels, 4, (ForestConfig){{3, 30}, true, false, seed, 0}, job, NULL);
        /* Deep trees do best on their own rows, and shallow ones on others. */
        g_auto(DenseMatrix) scored = noisy_data(seed + seed % 2, labels);
        ForestSize best = {0};
        double least = INFINITY;
        for (size_t i = 0; i < 9; i++) {
            ForestSize size = {trees[i / 3], depths[i % 3]};
            forest_predict_proba(forest, size, scored, predicted, job);
            double score = 0;
            for (size_t row = 0; row < ROWS; row++)
                score += brier_score(dense_row(predicted, row), 4, labels[row]);
            if (score < least) {
                least = score;
                best = size;
            }
        }
        ForestSize found =
            forest_best_size(forest, (ForestGrid){trees, depths, 3, 3}, scored, labels, 4, job);
        assert_is(format("%zu %zu", found.trees, found.depth),
                  format("%zu %zu", best.trees, best.depth));
    }
}

TEST(elimination_keeps_the_columns_that_matter)
{
    uint32_t labels[ROWS];
    g_auto(DenseMatrix) features = noisy_data(1, labels);
    g_autoptr(Job) job = job_new();
    g_autoptr(GArray) columns = rfe_select(features, labels, 4, 2, job, NULL);
    assert_is(format("%u: %u %u", columns->len, g_array_index(columns, uint32_t, 0),
                     g_array_index(columns, uint32_t, 1)),
              "2: 3 11");
}

TEST(contexts_count_as_a_plain_search_does)
{
    enum { LENGTH = 900, LONGEST = 4 };
    Symbol sequence[LENGTH];
    Random random = {2};
    g_autoptr(ContextTree) contexts = context_tree_new(LONGEST);
    for (size_t at = 0; at < LENGTH; at++) {
        sequence[at] = random_below(&random, 3);
        const ContextNode *found[MAX_CONTEXT_LENGTH + 1];
        size_t count = context_tree_find(contexts, sequence, at, found);
        for (size_t length = 0; at > LONGEST && length <= LONGEST; length++) {
            double sums[2][2] = {{0}}; /* plain and fading; of all, and of this symbol */
            for (size_t before = length; before < at; before++) {
                if (memcmp(sequence + before - length, sequence + at - length,
                           length * sizeof(Symbol)) != 0)
                    continue;
                for (size_t own = 0; own < 2; own++) {
                    double use = !own || sequence[before] == sequence[at];
                    sums[0][own] += use;
                    sums[1][own] = 0.8 * sums[1][own] + use;
                }
            }
            g_assert_cmpint(length<count, ==, sums[0][0]> 0);
            const Successor *follower =
                length < count ? context_tree_find_successor(contexts, found[length], sequence[at])
                               : NULL;
            g_assert_cmpfloat(follower ? follower->count : 0, ==, sums[0][1]);
            if (follower)
                g_assert_cmpfloat_with_epsilon(follower->recent / found[length]->recent,
                                               sums[1][1] / sums[1][0], 1e-4);
        }
        context_tree_update(contexts, sequence, at, at + 1);
    }
}

TEST(contexts_count_a_run_of_positions_as_they_do_each_in_turn)
{
    enum { LENGTH = 900, LONGEST = 4 };
    Symbol sequence[LENGTH];
    Random random = {3};
    g_autoptr(ContextTree) in_turn = context_tree_new(LONGEST);
    for (size_t at = 0; at < LENGTH; at++) {
        sequence[at] = random_below(&random, 3);
        context_tree_update(in_turn, sequence, at, at + 1);
    }
    g_autoptr(ContextTree) at_once = context_tree_new(LONGEST);
    context_tree_update(at_once, sequence, 0, LENGTH);
    for (size_t at = 0; at < LENGTH; at++) {
        const ContextNode *wanted[MAX_CONTEXT_LENGTH + 1];
        const ContextNode *found[MAX_CONTEXT_LENGTH + 1];
        size_t count = context_tree_find(in_turn, sequence, at, wanted);
        g_assert_cmpuint(context_tree_find(at_once, sequence, at, found), ==, count);
        for (size_t length = 0; length < count; length++) {
            g_assert_cmpfloat(found[length]->count, ==, wanted[length]->count);
            g_assert_cmpfloat(
                context_tree_find_successor(at_once, found[length], sequence[at])->recent, ==,
                context_tree_find_successor(in_turn, wanted[length], sequence[at])->recent);
        }
    }
}

/* Each input is sure and right so often, and otherwise leans a little the wrong way. */
static double weight_for(double of_actions, double of_gaze)
{
    Random random = {4};
    FusionSearch trial = {0};
    static const float sure[] = {0.1F, 0.9F};
    static const float wrong[] = {0.6F, 0.4F};
    for (size_t i = 0; i < 500; i++)
        fusion_search_add(&(Fusion){FUSION_MEAN, 2, NULL}, &trial,
                          random_unit(&random) < of_actions ? sure : wrong,
                          random_unit(&random) < of_gaze ? sure : wrong, 1);
    return fusion_search_best(&trial);
}

TEST(the_weight_of_gaze_can_reach_zero_and_one)
{
    g_assert_cmpfloat(weight_for(0.7, 0), ==, 0);
    g_assert_cmpfloat(weight_for(0, 0.7), ==, 1);
    g_assert_cmpfloat_with_epsilon(weight_for(0.6, 0.6), 0.5, 0.25);
}

TEST(a_tree_sees_no_more_rows_than_max_samples)
{
    enum { POINTS = 200, LABELS = 20 };
    g_auto(DenseMatrix) features = dense_new(POINTS, 1);
    uint32_t labels[POINTS];
    for (uint32_t row = 0; row < POINTS; row++)
        features.values[row] = (float)(labels[row] = row % LABELS);
    g_autoptr(Job) job = job_new();
    const size_t limits[] = {3, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        ForestConfig config = {.size = {1, 30}, .categorical = true, .max_samples = limits[i]};
        g_autoptr(Forest) forest = forest_fit(features, labels, LABELS, config, job, NULL);
        g_auto(DenseMatrix) found = dense_new(POINTS, LABELS);
        forest_predict_proba(forest, config.size, features, found, job);
        size_t known = 0;
        for (size_t row = 0; row < LABELS; row++)
            known += dense_row(found, row)[row] > 0;
        g_assert_cmpuint(known, >=, limits[i] ? 1 : LABELS);
        g_assert_cmpuint(known, <=, limits[i] ? limits[i] : LABELS);
    }
}
