/* The base classifiers that read fixed-length feature vectors (see features.h): the random forests
 * of the published method, and its naive Bayes baselines. */
#include "analysis/prediction/features.h"

#include "ml/naive_bayes.h"

/* The forest sizes that grid search tries. */
enum { GRID = 3 };

static const size_t grid_trees[GRID] = {10, 50, 100};
static const size_t grid_depths[GRID] = {10, 20, 30};

#define FOREST_SECONDS_PER_VISIT 6e-9
#define BAYES_SECONDS_PER_VALUE 4e-9

typedef struct {
    BaseClassifier base;
    GArray *columns; /* of uint32_t: the selected gaze features, or NULL for all */
    Forest *forest;  /* either this or `bayes` is set */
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

/* A number that is yet to be tuned becomes the largest of the grid. Such a forest contains all the
 * smaller ones, as its first trees and their upper levels. */
static ForestSize size_to_grow(ForestSize size)
{
    return (ForestSize){size.trees ? size.trees : grid_trees[GRID - 1],
                        size.depth ? size.depth : grid_depths[GRID - 1]};
}

static BaseClassifier *fit_forest(const BaseClassifierOps *ops, const ClassifierData *data,
                                  const Hyperparameters *params, Job *job, GError **error)
{
    size_t classes = prediction_dataset_classes(data->dataset, data->target)->count;
    g_auto(DenseMatrix) inputs = classifier_data_features(data, ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(data);
    ForestConfig config = {.size = size_to_grow(params->size),
                           .truncatable = params->size.depth == 0,
                           .categorical = ops->features == FEATURE_SET_ACTIONS,
                           .seed = data->seed,
                           .max_samples = data->max_samples};
    Forest *forest = forest_fit(inputs, labels, classes, config, job, error);
    if (!forest)
        return NULL;
    Baseline *baseline = baseline_new(ops, params, classes, data->columns);
    baseline->forest = forest;
    return &baseline->base;
}

/* At each level of each tree, every point is looked at in the square root of the columns. */
static double estimate_forest(const BaseClassifierOps *ops, ForestSize size, double points,
                              double classes G_GNUC_UNUSED)
{
    if (forest_max_samples(size))
        points = fmin(points, (double)forest_max_samples(size));
    size = size_to_grow(size);
    double columns = (double)feature_set_width(ops->features);
    if (ops->features == FEATURE_SET_GAZE)
        columns *= KEPT_GAZE_PERCENT / 100.0;
    double levels = fmin((double)size.depth, log2(points + 1));
    return FOREST_SECONDS_PER_VISIT * (double)size.trees * levels * points * sqrt(columns);
}

/* Grid search over the numbers that were not given. */
static bool tune_forest(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                        GError **error)
{
    const Baseline *baseline = (Baseline *)classifier;
    ForestSize fixed = classifier->params.size;
    g_auto(DenseMatrix) inputs = classifier_data_features(held_out, classifier->ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(held_out);
    ForestGrid grid = {.trees = fixed.trees ? &fixed.trees : grid_trees,
                       .depths = fixed.depth ? &fixed.depth : grid_depths,
                       .tree_count = fixed.trees ? 1 : GRID,
                       .depth_count = fixed.depth ? 1 : GRID};
    classifier->params.size =
        forest_best_size(baseline->forest, grid, inputs, labels, classifier->classes, job);
    return job_check(job, error);
}

static double estimate_bayes(const BaseClassifierOps *ops, ForestSize size G_GNUC_UNUSED,
                             double points, double classes)
{
    return BAYES_SECONDS_PER_VALUE * points * ((double)feature_set_width(ops->features) + classes);
}

static BaseClassifier *fit_bayes(const BaseClassifierOps *ops, const ClassifierData *data,
                                 const Hyperparameters *params, Job *job G_GNUC_UNUSED,
                                 GError **error G_GNUC_UNUSED)
{
    size_t classes = prediction_dataset_classes(data->dataset, data->target)->count;
    g_auto(DenseMatrix) inputs = classifier_data_features(data, ops->features);
    g_autofree uint32_t *labels = classifier_data_labels(data);
    Baseline *baseline = baseline_new(ops, params, classes, data->columns);
    if (ops->features == FEATURE_SET_ACTIONS)
        baseline->bayes = naive_bayes_fit_multinomial(inputs, labels, classes);
    else
        baseline->bayes = naive_bayes_fit_gaussian(inputs, labels, classes);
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

#define FOREST_OPS                                                                                 \
    .is_forest = true, .fit = fit_forest, .estimate_seconds = estimate_forest,                     \
    .tune = tune_forest, .predict_proba = predict_proba, .free = baseline_free, .pack = pack,      \
    .unpack = unpack
#define BAYES_OPS                                                                                  \
    .fit = fit_bayes, .estimate_seconds = estimate_bayes, .predict_proba = predict_proba,          \
    .free = baseline_free

const BaseClassifierOps action_forest = {.features = FEATURE_SET_ACTIONS, FOREST_OPS};
const BaseClassifierOps gaze_forest = {.features = FEATURE_SET_GAZE, FOREST_OPS};
const BaseClassifierOps basic_gaze_forest = {.features = FEATURE_SET_BASIC_GAZE, FOREST_OPS};
const BaseClassifierOps action_bayes = {.features = FEATURE_SET_ACTIONS, BAYES_OPS};
const BaseClassifierOps gaze_bayes = {.features = FEATURE_SET_GAZE, BAYES_OPS};
