/* The paper's classifiers: random forests, and naive NaiveBayes. */
#include "analysis/prediction/features.h"

#include "ml/naive_bayes.h"
#include "ml/probabilities.h"

enum { GRID = 3 };

static const size_t grid_trees[GRID] = {10, 50, 100};
static const size_t grid_depths[GRID] = {10, 20, 30};

typedef struct {
    BaseClassifier base;
    GArray *columns; /* or NULL for all */
    Forest *forest;  /* one of these two is set */
    NaiveBayes *bayes;
} Baseline;

static Baseline *baseline_new(const BaseClassifierOps *ops, const Hyperparameters *params,
                              size_t classes, const GArray *columns)
{
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){
        {ops, *params, classes},
        .columns = ops->features == FEATURE_SET_GAZE ? g_array_copy((GArray *)columns) : NULL};
    return baseline;
}

static void baseline_free(BaseClassifier *classifier)
{
    Baseline *baseline = (Baseline *)classifier;
    g_clear_pointer(&baseline->columns, g_array_unref);
    g_clear_pointer(&baseline->forest, forest_free);
    g_clear_pointer(&baseline->bayes, naive_bayes_free);
    g_free(baseline);
}

/* A size that is yet to be chosen is grown to the largest of the grid, which holds all the others.
 */
static BaseClassifier *fit_forest(const BaseClassifierOps *ops, const ClassifierData *data,
                                  const Hyperparameters *params, Job *job, GError **error)
{
    size_t classes = prediction_dataset_classes(data->dataset, data->target)->count;
    g_auto(DenseMatrix) inputs = classifier_data_features(data, ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(data);
    ForestSize size = params->size;
    ForestConfig config = {{size.trees ? size.trees : grid_trees[GRID - 1],
                            size.depth ? size.depth : grid_depths[GRID - 1]},
                           size.depth == 0,
                           ops->features == FEATURE_SET_ACTIONS,
                           data->seed};
    Forest *forest = forest_fit(inputs, labels, classes, config, job, error);
    if (!forest)
        return NULL;
    Baseline *baseline = baseline_new(ops, params, classes, data->columns);
    baseline->forest = forest;
    return &baseline->base;
}

/* By Brier's score, which tells sizes apart on far fewer points than accuracy does. */
static bool tune_forest(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                        GError **error)
{
    const Baseline *baseline = (Baseline *)classifier;
    ForestSize fixed = classifier->params.size;
    g_auto(DenseMatrix) inputs = classifier_data_features(held_out, classifier->ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(held_out);
    g_auto(DenseMatrix) rows = dense_new(
        MIN(prediction_batch_size(classifier->classes), inputs.rows), classifier->classes);
    double best_score = INFINITY;
    for (size_t t = 0; t < (fixed.trees ? 1 : GRID); t++) {
        for (size_t d = 0; d < (fixed.depth ? 1 : GRID); d++) {
            ForestSize size = {fixed.trees ? fixed.trees : grid_trees[t],
                               fixed.depth ? fixed.depth : grid_depths[d]};
            double errors = 0;
            for (size_t first = 0; first < inputs.rows; first += rows.rows) {
                DenseMatrix some = {dense_row(inputs, first), MIN(inputs.rows - first, rows.rows),
                                    inputs.columns};
                forest_predict_proba(baseline->forest, size, some, rows, job);
                for (size_t i = 0; i < some.rows; i++)
                    errors += brier_score(dense_row(rows, i), rows.columns, labels[first + i]);
            }
            classifier->params.size = errors < best_score ? size : classifier->params.size;
            best_score = MIN(best_score, errors);
        }
    }
    return job_check(job, error);
}

static BaseClassifier *fit_bayes(const BaseClassifierOps *ops, const ClassifierData *data,
                                 const Hyperparameters *params, Job *job G_GNUC_UNUSED,
                                 GError **error G_GNUC_UNUSED)
{
    size_t classes = prediction_dataset_classes(data->dataset, data->target)->count;
    g_auto(DenseMatrix) inputs = classifier_data_features(data, ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(data);
    Baseline *baseline = baseline_new(ops, params, classes, data->columns);
    baseline->bayes =
        (ops->features == FEATURE_SET_ACTIONS ? naive_bayes_fit_multinomial
                                              : naive_bayes_fit_gaussian)(inputs, labels, classes);
    return &baseline->base;
}

static void predict_proba(BaseClassifier *classifier, const PredictionDataset *dataset,
                          const PredictionPoint *points, DenseMatrix rows, Job *job)
{
    const Baseline *baseline = (Baseline *)classifier;
    g_auto(DenseMatrix) inputs =
        features_at(dataset, classifier->ops->features, baseline->columns, points, rows.rows);
    ForestSize size = classifier->params.size;
    if (baseline->bayes)
        naive_bayes_predict_proba(baseline->bayes, inputs, rows);
    else
        forest_predict_proba(baseline->forest,
                             size.trees && size.depth ? size : forest_size(baseline->forest),
                             inputs, rows, job);
}

static GVariant *pack(const BaseClassifier *classifier)
{
    const Baseline *baseline = (const Baseline *)classifier;
    g_autoptr(GVariantDict) fields = g_variant_dict_new(NULL);
    g_variant_dict_insert_value(fields, "forest", forest_pack(baseline->forest));
    if (classifier->ops->features != FEATURE_SET_ACTIONS)
        g_variant_dict_insert_value(
            fields, "inputs", gaze_columns_pack(classifier->ops->features, baseline->columns));
    return g_variant_dict_end(fields);
}

static BaseClassifier *unpack(const BaseClassifierOps *ops, GVariant *fields,
                              PredictionTarget target G_GNUC_UNUSED, size_t classes)
{
    g_autoptr(GVariant) trees = g_variant_lookup_value(fields, "forest", G_VARIANT_TYPE_VARDICT);
    g_autoptr(GVariant) inputs = g_variant_lookup_value(fields, "inputs", G_VARIANT_TYPE("a(su)"));
    bool uses_gaze = ops->features != FEATURE_SET_ACTIONS;
    g_autoptr(GArray) columns =
        uses_gaze && inputs ? gaze_columns_unpack(ops->features, inputs) : NULL;
    if (!trees || (uses_gaze && !columns))
        return NULL;
    Forest *forest =
        forest_unpack(trees, columns ? columns->len : feature_set_width(ops->features), classes);
    if (!forest)
        return NULL;
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){{ops, {.size = forest_size(forest)}, classes},
                           .columns = g_steal_pointer(&columns),
                           .forest = forest};
    return &baseline->base;
}

const BaseClassifierOps action_forest = {
    FEATURE_SET_ACTIONS, fit_forest, tune_forest, predict_proba, NULL, baseline_free, pack, unpack};
const BaseClassifierOps gaze_forest = {
    FEATURE_SET_GAZE, fit_forest, tune_forest, predict_proba, NULL, baseline_free, pack, unpack};
const BaseClassifierOps basic_gaze_forest = {
    FEATURE_SET_BASIC_GAZE, fit_forest, tune_forest, predict_proba, NULL,
    baseline_free,          pack,       unpack};
const BaseClassifierOps action_bayes = {FEATURE_SET_ACTIONS, fit_bayes, NULL, predict_proba, NULL,
                                        baseline_free,       NULL,      NULL};
const BaseClassifierOps gaze_bayes = {FEATURE_SET_GAZE, fit_bayes, NULL, predict_proba, NULL,
                                      baseline_free,    NULL,      NULL};
