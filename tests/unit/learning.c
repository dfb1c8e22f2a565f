#include "ml/logistic.h"
#include "ml/tfidf.h"
#include "stats/descriptive.h"
#include "stats/folds.h"
#include "stats/metrics.h"
#include "tests/support/test.h"
#include "util/random.h"

#include <math.h>

TEST(progress_of_a_part_is_told_as_a_share_of_the_whole)
{
    g_autoptr(Job) job = job_new();
    StageShare stage = progress_begin_stage(job, "fitting");
    Progress half = progress_part(progress_of(&stage), 0.5, 1);
    Progress quarter = progress_part(half, 0, 0.5);
    const double cases[][2] = {{NAN, 0.5}, {-1, 0.5}, {0.5, 0.625}, {0.1, 0.625}, {7, 0.75}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        progress_report(quarter, cases[i][0]);
        g_assert_cmpfloat(job_progress(job).fraction, ==, cases[i][1]);
    }
}

TEST(a_stage_resumes_where_it_stood)
{
    g_autoptr(Job) job = job_new();
    job_begin_stage(job, 4, "searching");
    job_advance(job, 1);
    JobStage searching = job_current_stage(job);
    job_begin_stage(job, 100, "indexing");
    job_advance(job, 90);
    job_resume_stage(job, &searching);
    JobProgress progress = job_progress(job);
    assert_is(progress.stage, "searching");
    g_assert_cmpfloat(progress.fraction, ==, 0.25);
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

enum { MAX_CLASSES = 11, MAX_FEATURES = 12 };

typedef struct {
    size_t features, classes;
    size_t sizes[MAX_CLASSES]; /* the rows of each class */
    double signal;             /* added to the feature that has the number of the row's class */
} LogisticCase;

/* The steepest slope of the mean loss and its penalty, along any weight or intercept. */
static double steepest_slope(const LogisticCase *shape, const LogisticRegression *model,
                             const SparseMatrix *features, const uint32_t *labels)
{
    size_t rows = sparse_rows(features);
    size_t present = 0;
    for (size_t c = 0; c < shape->classes; c++)
        present += shape->sizes[c] > 0;
    double steepest = 0;
    for (size_t f = 0; f <= shape->features; f++)
        for (size_t c = 0; c < shape->classes; c++) {
            bool is_intercept = f == shape->features;
            double slope = is_intercept ? 0 : model->weights[f * shape->classes + c] / (double)rows;
            for (size_t row = 0; row < rows; row++) {
                double probabilities[MAX_CLASSES];
                logistic_predict(model, features, row, probabilities);
                slope += (probabilities[c] - (c == labels[row])) *
                         (is_intercept ? 1 : sparse_row(features, row)[f].value) /
                         (double)(present * shape->sizes[labels[row]]);
            }
            steepest = MAX(steepest, fabs(slope));
        }
    return steepest;
}

TEST(logistic_regression_reaches_the_balanced_optimum)
{
    static const LogisticCase cases[] = {
        {4, 3, {90, 20, 10}, 0.4},
        {4, 2, {2000, 1}, 0.4},
        {4, 2, {1, 1}, 0.4},
        {4, 3, {50, 0, 50}, 0.4},
        {4, 2, {30, 0}, 0.4},
        {4, 2, {500, 500}, 5},
        {4, 2, {500, 500}, 0},
        {0, 3, {70, 20, 3}, 0},
        {MAX_FEATURES, MAX_CLASSES, {9, 30, 4, 50, 8, 8, 2, 40, 20, 5, 12}, 1},
    };
    g_autoptr(Job) job = job_new();
    Random random = {5};
    for (const LogisticCase *shape = cases; shape < cases + G_N_ELEMENTS(cases); shape++) {
        g_autoptr(SparseMatrix) features = sparse_new(shape->features);
        g_autoptr(GArray) label_array = g_array_new(false, false, sizeof(uint32_t));
        for (uint32_t label = 0; label < shape->classes; label++)
            for (size_t i = 0; i < shape->sizes[label]; i++) {
                g_array_append_val(label_array, label);
                for (uint32_t f = 0; f < shape->features; f++)
                    sparse_add(features, f, random_unit(&random) + shape->signal * (f == label));
                sparse_end_row(features);
            }
        const uint32_t *labels = &g_array_index(label_array, uint32_t, 0);
        g_autoptr(LogisticRegression) model =
            logistic_fit(features, labels, shape->classes, (Progress){0}, job, NULL);
        g_assert_cmpfloat(steepest_slope(shape, model, features, labels), <, 1e-3);
    }
}
