/* Fits a forest or boosted trees to the arrays that trees.py also gives to LightGBM.
 *
 *     bench-trees forest|categorical-forest|boosting COLUMNS TREES DEPTH
 *
 * It reads the files `train` and `test` (rows of floats) and `labels` (a 32-bit number for each
 * training row) in the current folder. For boosting a label is 1 for a list's chosen row and
 * otherwise 0, and the file `lengths` has the lists' lengths. It prints the seconds that the fit
 * took, binning included, and writes the test rows' predictions to the file `predicted`. */
#include "ml/boosted_trees.h"
#include "ml/forest.h"

#include <stdio.h>

typedef struct {
    DenseMatrix train, test;
    uint32_t *labels;
    ForestSize size;
    Job *job;
} Problem;

/* The caller frees the items, which have 32 bits each. */
static void *read_items(const char *path, size_t *count)
{
    char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, count, NULL))
        g_error("cannot read %s", path);
    *count /= sizeof(uint32_t);
    return bytes;
}

static DenseMatrix read_matrix(const char *path, size_t columns)
{
    size_t count = 0;
    float *values = read_items(path, &count);
    return (DenseMatrix){values, count / columns, columns};
}

static void write_predictions(const void *data, size_t size)
{
    if (!g_file_set_contents("predicted", data, (gssize)size, NULL))
        g_error("cannot write the predictions");
}

/* Predicts a float for each class. */
static void run_forest(const Problem *problem, bool categorical)
{
    size_t classes = 0;
    for (size_t row = 0; row < problem->train.rows; row++)
        classes = MAX(classes, problem->labels[row] + 1);
    double started = clock_seconds();
    g_autoptr(Forest) forest =
        forest_fit(problem->train, problem->labels, classes,
                   (ForestConfig){problem->size, .categorical = categorical}, problem->job, NULL);
    printf("%f\n", clock_seconds() - started);
    g_auto(DenseMatrix) predicted = dense_new(problem->test.rows, classes);
    forest_predict_proba(forest, problem->size, problem->test, predicted, problem->job);
    write_predictions(predicted.values, predicted.rows * classes * sizeof(float));
}

/* Predicts a double for each row. The other settings are those of `forecast`. */
static void run_boosting(const Problem *problem)
{
    size_t count = 0;
    g_autofree uint32_t *lengths = read_items("lengths", &count);
    g_autoptr(RankingLists) lists = ranking_lists_new(problem->train.columns);
    for (size_t list = 0, row = 0; list < count; list++) {
        for (size_t end = row + lengths[list]; row < end; row++)
            ranking_lists_add_row(lists, dense_row(problem->train, row), 0, problem->labels[row]);
        ranking_lists_end(lists);
    }
    BoostingConfig config = {.trees = problem->size.trees,
                             .depth = problem->size.depth,
                             .learning_rate = 0.1,
                             .l2 = 20,
                             .min_hessian = 2,
                             .column_share = 0.25,
                             .threads = job_threads(problem->job)};
    double started = clock_seconds();
    g_autoptr(BoostedTrees) model = boosted_trees_fit(lists, config, problem->job, NULL);
    printf("%f\n", clock_seconds() - started);
    g_autofree double *scores = g_new0(double, problem->test.rows);
    boosted_trees_score(model, problem->test, scores);
    write_predictions(scores, problem->test.rows * sizeof(double));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        g_error("usage: bench-trees forest|categorical-forest|boosting COLUMNS TREES DEPTH");
    size_t columns = strtoul(argv[2], NULL, 10);
    g_auto(DenseMatrix) train = read_matrix("train", columns);
    g_auto(DenseMatrix) test = read_matrix("test", columns);
    g_autofree uint32_t *labels = read_items("labels", &(size_t){0});
    g_autoptr(Job) job = job_new();
    ForestSize size = {strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10)};
    Problem problem = {train, test, labels, size, job};
    if (g_str_equal(argv[1], "boosting"))
        run_boosting(&problem);
    else
        run_forest(&problem, g_str_equal(argv[1], "categorical-forest"));
    return 0;
}
