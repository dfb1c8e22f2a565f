/* Gradient-boosted trees for ranking. */
#include "tests/support/test.h"

#include "ml/boosted_trees.h"
#include "ml/probabilities.h"
#include "util/random.h"

#include <math.h>

enum { ROWS = 5, COLUMNS = 4 };

static const BoostingConfig usual = {.trees = 120,
                                     .depth = 3,
                                     .learning_rate = 0.2,
                                     .l2 = 5,
                                     .min_hessian = 1,
                                     .column_share = 0.75};

static void add_list(RankingLists *lists, DenseMatrix rows, const float *offsets, size_t chosen)
{
    for (size_t i = 0; i < rows.rows; i++)
        ranking_lists_add_row(lists, dense_row(rows, i), offsets ? offsets[i] : 0, i == chosen);
    ranking_lists_end(lists);
}

static BoostedTrees *fit(const RankingLists *lists, BoostingConfig config)
{
    g_autoptr(Job) job = job_new();
    return boosted_trees_fit(lists, config, job, NULL);
}

/* Column 0 is the same throughout a list, and says whether the row with the greatest or the least
 * column 1 is chosen, which no linear model can learn. The others are noise. Returns that row. */
static size_t draw_list(Random *random, DenseMatrix rows)
{
    float sign = random_below(random, 2) ? 1 : -1;
    size_t chosen = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        float *row = dense_row(rows, i);
        for (size_t column = 1; column < COLUMNS; column++)
            row[column] = (float)random_unit(random);
        row[0] = sign;
        if (sign * row[1] > sign * dense_row(rows, chosen)[1])
            chosen = i;
    }
    return chosen;
}

static RankingLists *draw_lists(Random *random, size_t count)
{
    RankingLists *lists = ranking_lists_new(COLUMNS);
    g_auto(DenseMatrix) rows = dense_new(ROWS, COLUMNS);
    for (size_t i = 0; i < count; i++)
        add_list(lists, rows, NULL, draw_list(random, rows));
    return lists;
}

TEST(trees_learn_an_interaction_and_rank_new_lists)
{
    Random random = {7};
    g_autoptr(RankingLists) lists = draw_lists(&random, 2000);
    g_autoptr(BoostedTrees) model = fit(lists, usual);
    g_auto(DenseMatrix) rows = dense_new(ROWS, COLUMNS);
    size_t right = 0;
    for (size_t i = 0; i < 500; i++) {
        size_t chosen = draw_list(&random, rows);
        double scores[ROWS] = {0};
        float probabilities[ROWS];
        boosted_trees_score(model, rows, scores);
        probabilities_softmax(scores, ROWS, 1, probabilities);
        right += probabilities_argmax(probabilities, ROWS) == chosen;
    }
    g_assert_cmpuint(right, >=, 450);
}

/* With two rows of equal offsets, each has a gradient of a half and a Hessian of a quarter. */
TEST(the_first_tree_takes_a_newton_step)
{
    g_autoptr(RankingLists) lists = ranking_lists_new(1);
    DenseMatrix rows = {(float[]){0, 1}, 2, 1};
    for (size_t i = 0; i < 40; i++)
        add_list(lists, rows, NULL, i < 30);
    BoostingConfig config = usual;
    config.trees = 1;
    g_autoptr(BoostedTrees) model = fit(lists, config);
    double scores[] = {0, 0};
    boosted_trees_score(model, rows, scores);
    double step = config.learning_rate * (30 - 10) * 0.5 / (40 * 0.25 + config.l2);
    g_assert_cmpfloat_with_epsilon(scores[0], -step, 1e-6);
    g_assert_cmpfloat_with_epsilon(scores[1], step, 1e-6);
}

/* The rare rows are seldom drawn for a tree, so this also checks their weights. */
TEST(probabilities_reach_the_frequencies_whatever_the_offsets)
{
    static const size_t times[ROWS] = {1200, 500, 200, 80, 20};
    static const float offsets[ROWS] = {-1, 0, 2, 0, 1};
    g_autoptr(RankingLists) lists = ranking_lists_new(1);
    DenseMatrix rows = {(float[]){3, 1, 4, 0, 2}, ROWS, 1};
    for (size_t chosen = 0; chosen < ROWS; chosen++)
        for (size_t i = 0; i < times[chosen]; i++)
            add_list(lists, rows, offsets, chosen);
    g_autoptr(BoostedTrees) model = fit(lists, usual);
    double scores[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        scores[i] = offsets[i];
    boosted_trees_score(model, rows, scores);
    float probabilities[ROWS];
    probabilities_softmax(scores, ROWS, 1, probabilities);
    for (size_t i = 0; i < ROWS; i++)
        g_assert_cmpfloat_with_epsilon(probabilities[i] * 2000 / (double)times[i], 1, 0.15);
}

TEST(with_too_few_lists_the_offsets_decide)
{
    for (size_t count = 0; count <= 2; count++) {
        Random random = {1};
        g_autoptr(RankingLists) lists = draw_lists(&random, count);
        g_autoptr(BoostedTrees) model = fit(lists, usual);
        g_auto(DenseMatrix) rows = dense_new(1, COLUMNS);
        double score = 3;
        boosted_trees_score(model, rows, &score);
        g_assert_cmpfloat(score, ==, 3);
    }
}

TEST(a_score_depends_only_on_the_seed_and_its_own_row)
{
    enum { MANY = 19 };
    Random random = {3};
    g_autoptr(RankingLists) lists = draw_lists(&random, 700);
    g_autoptr(BoostedTrees) model = fit(lists, usual);
    BoostingConfig threaded = usual;
    threaded.threads = 3;
    g_autoptr(BoostedTrees) again = fit(lists, threaded);
    g_auto(DenseMatrix) rows = dense_new(MANY, COLUMNS);
    draw_list(&random, rows);
    double together[MANY] = {0};
    boosted_trees_score(model, rows, together);
    for (size_t i = 0; i < MANY; i++) {
        double alone = 0;
        boosted_trees_score(again, (DenseMatrix){dense_row(rows, i), 1, COLUMNS}, &alone);
        g_assert_cmpfloat(alone, ==, together[i]);
        g_assert_cmpfloat(alone, !=, 0);
    }
}

TEST(a_cancelled_fit_gives_nothing)
{
    g_autoptr(RankingLists) lists = draw_lists(&(Random){1}, 10);
    g_autoptr(Job) job = job_new();
    job_cancel(job);
    g_autoptr(GError) error = NULL;
    g_assert_null(boosted_trees_fit(lists, usual, job, &error));
    g_assert_nonnull(error);
}
