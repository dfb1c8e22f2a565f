#include "analysis/prediction/ensemble.h"

#include "analysis/prediction/features.h"
#include "ml/rfe.h"
#include "util/random.h"
#include "util/serialize.h"

enum {
    TUNING_PARTS = 3,          /* one of so many parts of the training participants is held out */
    SMALL_STUDY_POINTS = 4000, /* below this, each part is held out in turn */
    MAX_HELD_OUT_POINTS = 12000,
    MAX_HELD_OUT_PROBABILITIES = 20000000, /* points times classes */
    MAX_RFE_POINTS = 20000,
};

/* Of one thread, for estimates. */
#define FLOPS_PER_SECOND 2e10
#define SECONDS_PER_PROBABILITY 4e-9
#define SECONDS_PER_MIXTURE_PREDICTION 6e-6

static const BaseClassifierOps *const classifier_ops[BASE_CLASSIFIER_COUNT] = {
    [ACTION_SEQUENCES] = &action_sequences,   [ACTION_FOREST] = &action_forest,
    [ACTION_BAYES] = &action_bayes,           [GAZE_FOREST] = &gaze_forest,
    [BASIC_GAZE_FOREST] = &basic_gaze_forest, [GAZE_BAYES] = &gaze_bayes,
};

static const struct {
    const char *name;
    BaseClassifierId for_actions, for_gaze;
    FusionRule rule;
} methods[METHOD_COUNT] = {
    {"blend", ACTION_SEQUENCES, GAZE_FOREST, FUSION_PRODUCT},
    {"forest", ACTION_FOREST, GAZE_FOREST, FUSION_MEAN},
    {"basic-gaze", ACTION_FOREST, BASIC_GAZE_FOREST, FUSION_MEAN},
    {"bayes", ACTION_BAYES, GAZE_BAYES, FUSION_MEAN},
};

const char *method_name(PredictionMethod method)
{
    return methods[method].name;
}

PredictionMethod method_named(const char *name)
{
    PredictionMethod method = 0;
    while (method < METHOD_COUNT && !g_str_equal(name, methods[method].name))
        method++;
    return method;
}

BaseClassifierId method_classifier(PredictionMethod method, PredictionInput input)
{
    return input == FROM_GAZE ? methods[method].for_gaze : methods[method].for_actions;
}

const char *prediction_input_name(PredictionInput input)
{
    static const char *const names[PREDICTION_INPUT_COUNT] = {"A", "G", "AG"};
    return names[input];
}

PredictionInput prediction_input_named(const char *name)
{
    PredictionInput input = 0;
    while (input < PREDICTION_INPUT_COUNT && !g_str_equal(name, prediction_input_name(input)))
        input++;
    return input;
}

static void free_classifiers(Ensemble *ensemble)
{
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++)
        g_clear_pointer(&ensemble->classifiers[id], base_classifier_free);
}

void ensemble_free(Ensemble *ensemble)
{
    free_classifiers(ensemble);
    g_free(ensemble->frequencies);
    g_free(ensemble);
}

static Ensemble *ensemble_new(size_t classes)
{
    Ensemble *ensemble = g_new(Ensemble, 1);
    *ensemble = (Ensemble){.classes = classes, .frequencies = g_new0(float, classes + 1)};
    return ensemble;
}

typedef struct {
    Ensemble *ensemble;
    const EnsembleConfig *config;
    const PredictionDataset *dataset;
    bool has_gaze;                                 /* some training point has gaze */
    Hyperparameters params[BASE_CLASSIFIER_COUNT]; /* as tuned so far */
    FusionSearch searches[METHOD_COUNT];
    const GArray *columns; /* of uint32_t: the selected gaze features */
    Job *job;
    double seconds_done, seconds_total; /* by the estimates, for progress */
} EnsembleTrainer;

/* The progress of the next step, which is estimated to take so long. */
static Progress next_step(EnsembleTrainer *trainer, double seconds)
{
    double from = trainer->seconds_done / trainer->seconds_total;
    trainer->seconds_done += seconds;
    double to = trainer->seconds_done / trainer->seconds_total;
    return progress_part(trainer->config->progress, fmin(from, 1), fmin(to, 1));
}

static double feature_selection_seconds(size_t points, size_t classes)
{
    return rfe_flops(MIN(points, MAX_RFE_POINTS), feature_set_width(FEATURE_SET_GAZE), classes) /
           FLOPS_PER_SECOND;
}

/* The points whose sessions have gaze. The caller frees the array. */
static GArray *points_with_gaze(const PredictionDataset *dataset, const GArray *points)
{
    GArray *kept = g_array_new(false, false, sizeof(PredictionPoint));
    for (size_t i = 0; i < points->len; i++)
        if (sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence))
            g_array_append_vals(kept, &g_array_index(points, PredictionPoint, i), 1);
    return kept;
}

/* Whether one of the methods needs the classifier. */
static bool is_needed(PredictionMethods wanted, bool has_gaze, BaseClassifierId id)
{
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        if (wanted & METHOD_BIT(method) &&
            (id == methods[method].for_actions || (has_gaze && id == methods[method].for_gaze)))
            return true;
    return false;
}

static bool needs_feature_selection(PredictionMethods wanted, bool has_gaze)
{
    return is_needed(wanted, has_gaze, GAZE_FOREST) || is_needed(wanted, has_gaze, GAZE_BAYES);
}

static bool needs_tuning(const EnsembleConfig *config, BaseClassifierId id)
{
    bool size_is_given = config->size.trees && config->size.depth;
    return classifier_ops[id]->tune && !(classifier_ops[id]->is_forest && size_is_given);
}

/* Fits one classifier on `points` and, unless `held_out` is NULL, tunes it on those. */
static bool fit_classifier(EnsembleTrainer *trainer, BaseClassifierId id, const bool *in_train,
                           const GArray *points, const GArray *held_out, GError **error)
{
    const BaseClassifierOps *ops = classifier_ops[id];
    double started = clock_seconds();
    double estimate = ops->estimate_seconds(ops, trainer->config->size, points->len,
                                            (double)trainer->ensemble->classes);
    ClassifierData data = {.dataset = trainer->dataset,
                           .target = trainer->config->target,
                           .in_train = in_train,
                           .points = points,
                           .columns = trainer->columns,
                           .seed = random_mix(trainer->config->seed) + id,
                           .max_samples = forest_max_samples(trainer->config->size),
                           .progress = next_step(trainer, estimate)};
    BaseClassifier *classifier = ops->fit(ops, &data, &trainer->params[id], trainer->job, error);
    trainer->ensemble->classifiers[id] = classifier;
    if (!classifier)
        return false;
    data.points = held_out;
    if (held_out && needs_tuning(trainer->config, id) &&
        !ops->tune(classifier, &data, trainer->job, error))
        return false;
    trainer->params[id] = classifier->params;
    trainer->ensemble->seconds[id] += clock_seconds() - started;
    progress_report(data.progress, 1);
    return true;
}

/* An array of PredictionPoint, which the caller frees. */
static GArray *points_of(const PredictionDataset *dataset, const EnsembleConfig *config,
                         const bool *chosen)
{
    return prediction_dataset_points_after(config->tunes_on_openings ? 1 : PREDICTION_HISTORY,
                                           dataset, config->target, chosen);
}

static void count_frequencies(const EnsembleTrainer *trainer, const GArray *points)
{
    float *frequencies = trainer->ensemble->frequencies;
    memset(frequencies, 0, trainer->ensemble->classes * sizeof(float));
    for (size_t i = 0; i < points->len; i++) {
        PredictionPoint point = g_array_index(points, PredictionPoint, i);
        frequencies[point_label(trainer->dataset, trainer->config->target, point)] +=
            1 / (float)points->len;
    }
}

/* Replaces the ensemble's classifiers. `held_out` has the points to tune on, or is NULL for the
 * final fit. */
static bool fit_classifiers(EnsembleTrainer *trainer, const bool *in_train, const GArray *held_out,
                            GError **error)
{
    const PredictionDataset *dataset = trainer->dataset;
    g_autoptr(GArray) points = points_of(dataset, trainer->config, in_train);
    g_autoptr(GArray) with_gaze = points_with_gaze(dataset, points);
    g_autoptr(GArray) held_out_with_gaze = held_out ? points_with_gaze(dataset, held_out) : NULL;
    bool can_fit_gaze = with_gaze->len > 0 && (!held_out || held_out_with_gaze->len > 0);
    free_classifiers(trainer->ensemble);
    count_frequencies(trainer, with_gaze);
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++) {
        if (!is_needed(trainer->config->methods, can_fit_gaze, id))
            continue;
        /* Without fusion weights to choose, a first fit is only for classifiers that are tuned. */
        if (held_out && !trainer->has_gaze && !needs_tuning(trainer->config, id))
            continue;
        bool fitted =
            classifier_ops[id]->features == FEATURE_SET_ACTIONS
                ? fit_classifier(trainer, id, in_train, points, held_out, error)
                : fit_classifier(trainer, id, in_train, with_gaze, held_out_with_gaze, error);
        if (!fitted)
            return false;
    }
    return job_check(trainer->job, error);
}

static Fusion fusion_of(const Ensemble *ensemble, PredictionMethod method)
{
    return (Fusion){methods[method].rule, ensemble->classes, ensemble->frequencies};
}

/* Adds the held-out points to each method's search, and sets the best weights so far. */
static void search_gaze_weights(EnsembleTrainer *trainer, const GArray *held_out)
{
    Ensemble *ensemble = trainer->ensemble;
    g_autoptr(GArray) with_gaze = points_with_gaze(trainer->dataset, held_out);
    g_auto(PredictionIterator) iterator =
        prediction_iterator_new(ensemble, trainer->dataset, with_gaze, false);
    while (prediction_iterator_next(&iterator, trainer->job)) {
        for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
            Fusion fusion = fusion_of(ensemble, method);
            if (trainer->config->methods & METHOD_BIT(method) &&
                ensemble->classifiers[methods[method].for_gaze])
                fusion_search_add(
                    &fusion, &trainer->searches[method],
                    prediction_iterator_probs(&iterator, method, FROM_ACTIONS),
                    prediction_iterator_probs(&iterator, method, FROM_GAZE),
                    point_label(trainer->dataset, trainer->config->target, iterator.point));
        }
    }
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++)
        ensemble->gaze_weights[method] = fusion_search_best(&trainer->searches[method]);
}

/* Tunes on one part of the training data: every third participant who has points, starting from
 * number `part`. A lone participant's sessions are divided instead. */
static bool tune_on_part(EnsembleTrainer *trainer, const bool *in_train, const GArray *points,
                         size_t part, GError **error)
{
    const PredictionDataset *dataset = trainer->dataset;
    const PredictionPoint *all = &g_array_index(points, PredictionPoint, 0);
    bool one_participant = action_sequence_at(dataset, all[0].sequence)->participant ==
                           action_sequence_at(dataset, all[points->len - 1].sequence)->participant;
    g_autofree bool *unit_is_held_out = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0, count = 0, last = SIZE_MAX; i < points->len; i++) {
        size_t unit = one_participant ? all[i].sequence
                                      : action_sequence_at(dataset, all[i].sequence)->participant;
        if (unit != last)
            unit_is_held_out[unit] = count++ % TUNING_PARTS == part;
        last = unit;
    }
    g_autofree bool *in_held_out = g_new0(bool, dataset->sessions->len + 1);
    g_autofree bool *in_rest = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        in_held_out[i] =
            in_train[i] &&
            unit_is_held_out[one_participant ? i : action_sequence_at(dataset, i)->participant];
        in_rest[i] = in_train[i] && !in_held_out[i];
    }
    size_t affordable = MAX_HELD_OUT_PROBABILITIES / MAX(trainer->ensemble->classes, 1);
    g_autoptr(GArray) held_out = points_subsample(points_of(dataset, trainer->config, in_held_out),
                                                  CLAMP(affordable, 1, MAX_HELD_OUT_POINTS));
    g_autoptr(GArray) kept = points_of(dataset, trainer->config, in_rest);
    if (held_out->len == 0 || kept->len == 0)
        return true;
    if (!fit_classifiers(trainer, in_rest, held_out, error))
        return false;
    search_gaze_weights(trainer, held_out);
    return true;
}

/* In a small study one part says too little about the fusion weights, so each is held out in turn.
 */
static size_t tuning_rounds(bool has_gaze, size_t points)
{
    return has_gaze && points < SMALL_STUDY_POINTS ? TUNING_PARTS : 1;
}

static bool tune_hyperparameters(EnsembleTrainer *trainer, const bool *in_train,
                                 const GArray *points, GError **error)
{
    for (size_t round = 1; round <= tuning_rounds(trainer->has_gaze, points->len); round++)
        if (!tune_on_part(trainer, in_train, points, round % TUNING_PARTS, error))
            return false;
    return true;
}

/* Recursive feature elimination, whose time counts for both classifiers that use its result. */
static GArray *select_gaze_features(const EnsembleTrainer *trainer, const GArray *points,
                                    GError **error)
{
    double started = clock_seconds();
    g_autoptr(GArray) sample =
        points_subsample(points_with_gaze(trainer->dataset, points), MAX_RFE_POINTS);
    ClassifierData data = {
        .dataset = trainer->dataset, .target = trainer->config->target, .points = sample};
    g_auto(DenseMatrix) inputs = classifier_data_features(&data, FEATURE_SET_GAZE);
    g_autofree uint32_t *labels = classifier_data_labels(&data);
    GArray *columns =
        rfe_select(inputs, labels, trainer->ensemble->classes,
                   (inputs.columns * KEPT_GAZE_PERCENT + 50) / 100, trainer->job, error);
    trainer->ensemble->seconds[GAZE_FOREST] = trainer->ensemble->seconds[GAZE_BAYES] =
        clock_seconds() - started;
    return columns;
}

Ensemble *ensemble_fit(const PredictionDataset *dataset, const bool *in_train,
                       const EnsembleConfig *config, Job *job, GError **error)
{
    g_autoptr(Ensemble) ensemble =
        ensemble_new(prediction_dataset_classes(dataset, config->target)->count);
    g_autoptr(GArray) points = points_of(dataset, config, in_train);
    EnsembleTrainer trainer = {.ensemble = ensemble,
                               .config = config,
                               .dataset = dataset,
                               .job = job,
                               .seconds_total =
                                   ensemble_estimate_seconds(dataset, config, points->len)};
    for (size_t i = 0; i < points->len; i++)
        trainer.has_gaze |=
            sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence);
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++)
        trainer.params[id] = (Hyperparameters){
            .size = config->size, .gate = mixture_gate_default(), .order = 1, .temperature = 2};
    g_autoptr(GArray) columns = NULL;
    if (needs_feature_selection(config->methods, trainer.has_gaze)) {
        trainer.columns = columns = select_gaze_features(&trainer, points, error);
        if (!columns)
            return NULL;
        progress_report(
            next_step(&trainer, feature_selection_seconds(points->len, ensemble->classes)), 1);
    }
    if (points->len > 0 && !tune_hyperparameters(&trainer, in_train, points, error))
        return NULL;
    return fit_classifiers(&trainer, in_train, NULL, error) ? g_steal_pointer(&ensemble) : NULL;
}

double ensemble_estimate_seconds(const PredictionDataset *dataset, const EnsembleConfig *config,
                                 size_t points)
{
    bool has_gaze = dataset->gaze.values != NULL;
    size_t classes = prediction_dataset_classes(dataset, config->target)->count;
    double tuning_fits =
        (double)tuning_rounds(has_gaze, points) * (TUNING_PARTS - 1) / TUNING_PARTS;
    double seconds = 0;
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++) {
        const BaseClassifierOps *ops = classifier_ops[id];
        double fits = has_gaze || needs_tuning(config, id) ? 1 + tuning_fits : 1;
        if (is_needed(config->methods, has_gaze, id))
            seconds +=
                fits * ops->estimate_seconds(ops, config->size, (double)points, (double)classes);
    }
    if (needs_feature_selection(config->methods, has_gaze))
        seconds += feature_selection_seconds(points, classes);
    return seconds;
}

double ensemble_estimate_test_seconds(const PredictionDataset *dataset,
                                      const EnsembleConfig *config, size_t points)
{
    size_t classes = prediction_dataset_classes(dataset, config->target)->count;
    double each = SECONDS_PER_PROBABILITY * (double)classes * __builtin_popcount(config->methods);
    if (config->methods & METHOD_BIT(METHOD_BLEND) && config->target == TARGET_NEXT)
        each += SECONDS_PER_MIXTURE_PREDICTION;
    return each * (double)points;
}

PredictionIterator prediction_iterator_new(Ensemble *ensemble, const PredictionDataset *dataset,
                                           const GArray *points, bool incremental)
{
    PredictionIterator iterator = {.ensemble = ensemble,
                                   .dataset = dataset,
                                   .points = points,
                                   .fused = g_new0(float, ensemble->classes + 1)};
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++) {
        BaseClassifier *classifier = ensemble->classifiers[id];
        if (classifier)
            iterator.rows[id] = dense_new(
                MIN(points->len, prediction_batch_size(ensemble->classes)), ensemble->classes);
        if (classifier && classifier->ops->rewind && !incremental)
            classifier->ops->rewind(classifier);
    }
    return iterator;
}

void prediction_iterator_clear(PredictionIterator *iterator)
{
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++)
        dense_clear(&iterator->rows[id]);
    g_free(iterator->fused);
}

bool prediction_iterator_next(PredictionIterator *iterator, Job *job)
{
    if (iterator->next == iterator->points->len)
        return false;
    const PredictionPoint *points =
        &g_array_index(iterator->points, PredictionPoint, iterator->next);
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++) {
        BaseClassifier *classifier = iterator->ensemble->classifiers[id];
        DenseMatrix rows = iterator->rows[id];
        if (!classifier || iterator->next % rows.rows != 0)
            continue;
        /* This point starts a batch. */
        rows.rows = MIN(rows.rows, iterator->points->len - iterator->next);
        classifier->ops->predict_proba(classifier, iterator->dataset, points, rows, job);
    }
    iterator->point = *points;
    iterator->next++;
    return !job_cancelled(job);
}

/* A classifier's probabilities for the current point. */
static const float *row_of(const PredictionIterator *iterator, BaseClassifierId id)
{
    return dense_row(iterator->rows[id], (iterator->next - 1) % iterator->rows[id].rows);
}

const float *prediction_iterator_probs(PredictionIterator *iterator, PredictionMethod method,
                                       PredictionInput input)
{
    const Ensemble *ensemble = iterator->ensemble;
    bool has_gaze = ensemble->classifiers[methods[method].for_gaze] &&
                    sequence_has_gaze(iterator->dataset, iterator->point.sequence);
    if (input == FROM_GAZE)
        return has_gaze ? row_of(iterator, methods[method].for_gaze) : NULL;
    if (input == FROM_ACTIONS || !has_gaze)
        return row_of(iterator, methods[method].for_actions);
    Fusion fusion = fusion_of(ensemble, method);
    fusion_apply(&fusion, ensemble->gaze_weights[method],
                 row_of(iterator, methods[method].for_actions),
                 row_of(iterator, methods[method].for_gaze), iterator->fused);
    return iterator->fused;
}

/* The fields of a saved model. It has a classifier of gaze only if gaze has any weight. */
static const char *const classifier_keys[] = {[FROM_ACTIONS] = "actions", [FROM_GAZE] = "gaze"};

static PredictionInput last_saved_input(double gaze_weight)
{
    return gaze_weight > 0 ? FROM_GAZE : FROM_ACTIONS;
}

void ensemble_pack(const Ensemble *ensemble, PredictionMethod method, GVariantDict *fields)
{
    g_variant_dict_insert(fields, "gaze_weight", "d", ensemble->gaze_weights[method]);
    g_variant_dict_insert_value(fields, "frequencies",
                                pack_32_bit(ensemble->frequencies, ensemble->classes));
    for (PredictionInput input = 0; input <= last_saved_input(ensemble->gaze_weights[method]);
         input++) {
        const BaseClassifier *classifier = ensemble->classifiers[method_classifier(method, input)];
        g_variant_dict_insert_value(fields, classifier_keys[input],
                                    classifier->ops->pack(classifier));
    }
}

Ensemble *ensemble_unpack(GVariant *fields, PredictionMethod method, PredictionTarget target,
                          size_t classes)
{
    double weight = 0;
    g_autoptr(GArray) frequencies = unpack_32_bit(fields, "frequencies");
    if (!frequencies || frequencies->len != classes ||
        !g_variant_lookup(fields, "gaze_weight", "d", &weight) || !(weight >= 0 && weight <= 1))
        return NULL;
    g_autoptr(Ensemble) ensemble = ensemble_new(classes);
    ensemble->gaze_weights[method] = weight;
    memcpy(ensemble->frequencies, frequencies->data, classes * sizeof(float));
    for (PredictionInput input = 0; input <= last_saved_input(weight); input++) {
        BaseClassifierId id = method_classifier(method, input);
        g_autoptr(GVariant) classifier_fields =
            g_variant_lookup_value(fields, classifier_keys[input], G_VARIANT_TYPE_VARDICT);
        if (classifier_fields && classifier_ops[id]->unpack)
            ensemble->classifiers[id] =
                classifier_ops[id]->unpack(classifier_ops[id], classifier_fields, target, classes);
        if (!ensemble->classifiers[id])
            return NULL;
    }
    return g_steal_pointer(&ensemble);
}
