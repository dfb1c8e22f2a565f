#include "ml/logistic.h"
#include "ml/tfidf.h"
#include "stats/descriptive.h"
#include "stats/folds.h"
#include "stats/metrics.h"
#include "tests/support/test.h"
#include "util/random.h"

#include <math.h>

static void keep_fraction(double fraction, void *kept)
{
    *(double *)kept = fraction;
}

TEST(progress_of_a_part_is_told_as_a_share_of_the_whole)
{
    double told = -1;
    Progress half = progress_part(progress_new(keep_fraction, &told), 0.5, 1);
    Progress quarter = progress_part(half, 0, 0.5);
    const double cases[][2] = {{0.5, 0.625}, {7, 0.75}, {-1, 0.5}, {NAN, 0.5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        progress_report(quarter, cases[i][0]);
        g_assert_cmpfloat(told, ==, cases[i][1]);
    }
}

TEST(macro_f1_counts_classes_that_are_true_or_predicted)
{
    g_autoptr(ConfusionMatrix) confusion = confusion_new(4);
    *confusion_cell(confusion, 0, 0) = 3;
    *confusion_cell(confusion, 0, 1) = 1;
    *confusion_cell(confusion, 1, 1) = 1;
    *confusion_cell(confusion, 1, 2) = 1;
    g_assert_cmpfloat_with_epsilon(confusion_macro_f1(confusion), (6.0 / 7 + 0.5 + 0) / 3, 1e-12);
    g_assert_cmpfloat(confusion_score(confusion, 0).precision, ==, 1);
    g_assert_cmpfloat(confusion_score(confusion, 0).recall, ==, 0.75);
    g_assert_cmpfloat(sample_mean_sd((DataSample){(double[]){1, 3}, 2}).sd, ==, 1);
}

TEST(folds_deal_participants_in_byte_order)
{
    size_t count = 3;
    g_autofree uint32_t *folds =
        folds_by_participant((const char *[]){"p2", "p10", "Z", "p2", "p3"}, 5, &count);
    static const uint32_t expected[] = {2, 1, 0, 2, 0};
    assert_same_bytes(folds, expected, sizeof expected);
    count = 5;
    g_free(folds_by_participant((const char *[]){"a", "b", "a"}, 3, &count));
    g_assert_cmpuint(count, ==, 2);
}

TEST(weights_are_sublinear_and_of_length_one)
{
    g_autoptr(Sequences) documents = sequences_new(0);
    sequences_append(documents, (Symbol[]){0, 0, 1}, 3);
    sequences_append(documents, (Symbol[]){1}, 1);
    g_autofree double *idf = tfidf_fit(documents, 3);
    g_autoptr(SparseMatrix) weights = tfidf_transform(documents, idf, NULL, 3);
    double first = (1 + log(2)) * (log(1.5) + 1);
    g_assert_cmpfloat_with_epsilon(sparse_row(weights, 0)[0].value, first / hypot(first, 1), 1e-6);
    g_assert_cmpfloat(sparse_row(weights, 1)[0].value, ==, 1);
    g_assert_cmpfloat(idf[2], ==, 0);
}

/* At the optimum, each weight equals the class-balanced sum of its residuals. */
TEST(logistic_regression_reaches_the_balanced_optimum)
{
    enum { ROWS = 120, FEATURES = 4, CLASSES = 3 };
    static const double sizes[CLASSES] = {90, 20, 10};
    Random random = {5};
    g_autoptr(SparseMatrix) features = sparse_new(FEATURES);
    uint32_t labels[ROWS];
    for (uint32_t row = 0; row < ROWS; row++) {
        labels[row] = (uint32_t)(row >= 90) + (row >= 110);
        for (uint32_t f = 0; f < FEATURES; f++)
            sparse_add(features, f, random_below(&random, 100) / 100.0 + 0.4 * (f == labels[row]));
        sparse_end_row(features);
    }
    g_autoptr(Job) job = job_new();
    g_autoptr(LogisticRegression) model =
        logistic_fit(features, labels, CLASSES, (Progress){0}, job, NULL);
    double residuals[FEATURES][CLASSES] = {{0}};
    for (size_t row = 0; row < ROWS; row++) {
        double probabilities[CLASSES];
        logistic_predict(model, features, row, probabilities);
        for (size_t f = 0; f < FEATURES; f++)
            for (size_t c = 0; c < CLASSES; c++)
                residuals[f][c] += ROWS / (CLASSES * sizes[labels[row]]) *
                                   ((c == labels[row]) - probabilities[c]) *
                                   sparse_row(features, row)[f].value;
    }
    for (size_t f = 0; f < FEATURES; f++)
        for (size_t c = 0; c < CLASSES; c++)
            g_assert_cmpfloat_with_epsilon(model->weights[f * CLASSES + c], residuals[f][c], 0.03);
    g_assert_cmpfloat(model->weights[0], >, 1);
}
