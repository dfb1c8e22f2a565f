#include "analysis/prediction/ensemble.h"

#include "analysis/prediction/features.h"
#include "ml/rfe.h"
#include "util/random.h"
#include "util/serialize.h"

enum {
    HELD_OUT_EVERY = 3,
    SMALL_STUDY = 4000,
    MAX_HELD_OUT = 12000,
    MAX_FOR_ELIMINATION = 20000,
    KEPT_PERCENT = 20
};

static const BaseClassifierOps *const kinds[BASE_CLASSIFIER_COUNT] = {
    &sequence_classifier, &action_forest,     &action_bayes,
    &gaze_forest,         &basic_gaze_forest, &gaze_bayes};

static const struct {
    const char *name;
    BaseClassifierId of_actions, of_gaze;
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

PredictionMethod method_named(const char *id)
{
    PredictionMethod method = 0;
    while (method < METHOD_COUNT && !g_str_equal(id, methods[method].name))
        method++;
    return method;
}

BaseClassifierId method_classifier(PredictionMethod method, bool uses_gaze)
{
    return uses_gaze ? methods[method].of_gaze : methods[method].of_actions;
}

const char *prediction_input_name(PredictionInput input)
{
    return input == FROM_ACTIONS ? "A" : input == FROM_GAZE ? "G" : "AG";
}

PredictionInput prediction_input_named(const char *id)
{
    PredictionInput input = 0;
    while (input < PREDICTION_INPUT_COUNT && !g_str_equal(id, prediction_input_name(input)))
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
    bool wanted[BASE_CLASSIFIER_COUNT];
    bool has_gaze;
    Hyperparameters params[BASE_CLASSIFIER_COUNT];
    FusionSearch searches[METHOD_COUNT];
    const GArray *columns;
    Job *job;
} EnsembleTrainer;

/* Those whose sessions have gaze. The caller frees them. */
static GArray *points_with_gaze(const PredictionDataset *dataset, const GArray *points)
{
    GArray *kept = g_array_new(false, false, sizeof(PredictionPoint));
    for (size_t i = 0; i < points->len; i++)
        if (sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence))
            g_array_append_vals(kept, &g_array_index(points, PredictionPoint, i), 1);
    return kept;
}

static bool needs_tuning(const EnsembleTrainer *trainer, BaseClassifierId id)
{
    bool sized = trainer->config->size.trees && trainer->config->size.depth;
    return kinds[id]->tune && (id == ACTION_SEQUENCES || !sized);
}

/* A first fit, with `held_out` points to be tuned on, leaves out what has nothing to choose. */
static bool fit_classifiers(EnsembleTrainer *trainer, const bool *in_train, const GArray *held_out,
                            GError **error)
{
    const PredictionDataset *dataset = trainer->dataset;
    Ensemble *ensemble = trainer->ensemble;
    PredictionTarget target = trainer->config->target;
    g_autoptr(GArray) points =
        prediction_dataset_points(dataset, target, PREDICTION_HISTORY, in_train);
    g_autoptr(GArray) with_gaze = points_with_gaze(dataset, points);
    g_autoptr(GArray) held_out_with_gaze = held_out ? points_with_gaze(dataset, held_out) : NULL;
    free_classifiers(ensemble);
    memset(ensemble->frequencies, 0, ensemble->classes * sizeof(float));
    for (size_t i = 0; i < with_gaze->len; i++)
        ensemble->frequencies[point_label(dataset, target,
                                          g_array_index(with_gaze, PredictionPoint, i))] +=
            1 / (float)with_gaze->len;
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++) {
        const BaseClassifierOps *kind = kinds[id];
        bool uses_gaze = kind->features != FEATURE_SET_ACTIONS;
        if (!trainer->wanted[id] ||
            (uses_gaze &&
             (with_gaze->len == 0 || (held_out_with_gaze && held_out_with_gaze->len == 0))) ||
            (held_out && !trainer->has_gaze && !needs_tuning(trainer, id)))
            continue;
        double started = clock_seconds();
        ClassifierData data = {dataset,          target,
                               in_train,         uses_gaze ? with_gaze : points,
                               trainer->columns, random_mix(trainer->config->seed) + id};
        BaseClassifier *classifier = ensemble->classifiers[id] =
            kind->fit(kind, &data, &trainer->params[id], trainer->job, error);
        data.points = uses_gaze ? held_out_with_gaze : held_out;
        if (!classifier || (held_out && needs_tuning(trainer, id) &&
                            !kind->tune(classifier, &data, trainer->job, error)))
            return false;
        trainer->params[id] = classifier->params;
        ensemble->seconds[id] += clock_seconds() - started;
    }
    return job_check(trainer->job, error);
}

static Fusion fusion_of(const Ensemble *ensemble, PredictionMethod method)
{
    return (Fusion){methods[method].rule, ensemble->classes, ensemble->frequencies};
}

static void search_gaze_weights(EnsembleTrainer *trainer, const GArray *held_out)
{
    Ensemble *ensemble = trainer->ensemble;
    g_autoptr(GArray) with_gaze = points_with_gaze(trainer->dataset, held_out);
    g_auto(PredictionIterator) iterator =
        prediction_iterator_new(ensemble, trainer->dataset, with_gaze, false);
    while (prediction_iterator_next(&iterator, trainer->job)) {
        for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
            Fusion fusion = fusion_of(ensemble, method);
            if (trainer->config->methods & 1U << method &&
                ensemble->classifiers[methods[method].of_gaze])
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

/* Holds out every third participant who has points, or every third such trail of a lone one. */
static bool tune_on_third(EnsembleTrainer *trainer, const bool *in_train, const GArray *points,
                          size_t third, GError **error)
{
    const PredictionDataset *dataset = trainer->dataset;
    const PredictionPoint *all = &g_array_index(points, PredictionPoint, 0);
    bool alone = action_sequence_at(dataset, all[0].sequence)->participant ==
                 action_sequence_at(dataset, all[points->len - 1].sequence)->participant;
    g_autofree bool *held_units = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0, count = 0, last = SIZE_MAX; i < points->len; i++) {
        size_t unit =
            alone ? all[i].sequence : action_sequence_at(dataset, all[i].sequence)->participant;
        if (unit != last)
            held_units[unit] = count++ % HELD_OUT_EVERY == third;
        last = unit;
    }
    g_autofree bool *held = g_new0(bool, dataset->sessions->len + 1);
    g_autofree bool *rest = g_new0(bool, dataset->sessions->len + 1);
    for (size_t i = 0; i < dataset->sessions->len; i++) {
        held[i] =
            in_train[i] && held_units[alone ? i : action_sequence_at(dataset, i)->participant];
        rest[i] = in_train[i] && !held[i];
    }
    g_autoptr(GArray) held_out = points_subsample(
        prediction_dataset_points(dataset, trainer->config->target, PREDICTION_HISTORY, held),
        MAX_HELD_OUT);
    g_autoptr(GArray) kept =
        prediction_dataset_points(dataset, trainer->config->target, PREDICTION_HISTORY, rest);
    if (held_out->len == 0 || kept->len == 0)
        return true;
    if (!fit_classifiers(trainer, rest, held_out, error))
        return false;
    search_gaze_weights(trainer, held_out);
    return true;
}

/* In a small study one third says too little of the weights, so each is held out in turn. */
static bool tune_hyperparameters(EnsembleTrainer *trainer, const bool *in_train,
                                 const GArray *points, GError **error)
{
    size_t turns = trainer->has_gaze && points->len < SMALL_STUDY ? HELD_OUT_EVERY : 1;
    for (size_t turn = 1; turn <= turns; turn++)
        if (!tune_on_third(trainer, in_train, points, turn % HELD_OUT_EVERY, error))
            return false;
    return true;
}

static GArray *select_gaze_features(const EnsembleTrainer *trainer, const GArray *points,
                                    GError **error)
{
    double started = clock_seconds();
    g_autoptr(GArray) some =
        points_subsample(points_with_gaze(trainer->dataset, points), MAX_FOR_ELIMINATION);
    ClassifierData data = {
        .dataset = trainer->dataset, .target = trainer->config->target, .points = some};
    g_auto(DenseMatrix) inputs = classifier_data_features(&data, FEATURE_SET_GAZE);
    g_autofree uint32_t *truths = classifier_data_labels(&data);
    GArray *columns = rfe_select(inputs, truths, trainer->ensemble->classes,
                                 (inputs.columns * KEPT_PERCENT + 50) / 100, trainer->job, error);
    trainer->ensemble->seconds[GAZE_FOREST] = trainer->ensemble->seconds[GAZE_BAYES] =
        clock_seconds() - started;
    return columns;
}

Ensemble *ensemble_fit(const PredictionDataset *dataset, const bool *in_train,
                       const EnsembleConfig *config, Job *job, GError **error)
{
    g_autoptr(Ensemble) ensemble =
        ensemble_new(prediction_dataset_classes(dataset, config->target)->count);
    g_autoptr(GArray) points =
        prediction_dataset_points(dataset, config->target, PREDICTION_HISTORY, in_train);
    EnsembleTrainer trainer = {
        .ensemble = ensemble, .config = config, .dataset = dataset, .job = job};
    for (size_t i = 0; i < points->len; i++)
        trainer.has_gaze |=
            sequence_has_gaze(dataset, g_array_index(points, PredictionPoint, i).sequence);
    for (PredictionMethod method = 0; method < METHOD_COUNT; method++) {
        trainer.wanted[methods[method].of_actions] |= (config->methods & 1U << method) != 0;
        trainer.wanted[methods[method].of_gaze] |=
            config->methods & 1U << method && trainer.has_gaze;
    }
    for (BaseClassifierId id = 0; id < BASE_CLASSIFIER_COUNT; id++)
        trainer.params[id] =
            (Hyperparameters){config->size, mixture_gate_default(), .order = 1, .temperature = 2};
    bool eliminating = trainer.wanted[GAZE_FOREST] || trainer.wanted[GAZE_BAYES];
    g_autoptr(GArray) columns = eliminating ? select_gaze_features(&trainer, points, error) : NULL;
    trainer.columns = columns;
    return (columns || !eliminating) &&
                   (points->len == 0 || tune_hyperparameters(&trainer, in_train, points, error)) &&
                   fit_classifiers(&trainer, in_train, NULL, error)
               ? g_steal_pointer(&ensemble)
               : NULL;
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
        if (classifier && iterator->next % rows.rows == 0)
            classifier->ops->predict_proba(
                classifier, iterator->dataset, points,
                (DenseMatrix){rows.values, MIN(rows.rows, iterator->points->len - iterator->next),
                              rows.columns},
                job);
    }
    iterator->point = *points;
    iterator->next++;
    return !job_cancelled(job);
}

static const float *row_of(const PredictionIterator *iterator, BaseClassifierId id)
{
    return dense_row(iterator->rows[id], (iterator->next - 1) % iterator->rows[id].rows);
}

const float *prediction_iterator_probs(PredictionIterator *iterator, PredictionMethod method,
                                       PredictionInput input)
{
    const Ensemble *ensemble = iterator->ensemble;
    bool sees = ensemble->classifiers[methods[method].of_gaze] &&
                sequence_has_gaze(iterator->dataset, iterator->point.sequence);
    if (input == FROM_GAZE)
        return sees ? row_of(iterator, methods[method].of_gaze) : NULL;
    if (input == FROM_ACTIONS || !sees)
        return row_of(iterator, methods[method].of_actions);
    Fusion fusion = fusion_of(ensemble, method);
    fusion_apply(&fusion, ensemble->gaze_weights[method],
                 row_of(iterator, methods[method].of_actions),
                 row_of(iterator, methods[method].of_gaze), iterator->fused);
    return iterator->fused;
}

static const char *classifier_key(bool uses_gaze)
{
    return uses_gaze ? "gaze" : "actions";
}

void ensemble_pack(const Ensemble *ensemble, PredictionMethod method, GVariantDict *fields)
{
    g_variant_dict_insert(fields, "gaze_weight", "d", ensemble->gaze_weights[method]);
    g_variant_dict_insert_value(fields, "frequencies",
                                pack_32_bit(ensemble->frequencies, ensemble->classes));
    for (int uses_gaze = 0; uses_gaze <= (ensemble->gaze_weights[method] > 0); uses_gaze++) {
        const BaseClassifier *classifier =
            ensemble->classifiers[method_classifier(method, uses_gaze)];
        g_variant_dict_insert_value(fields, classifier_key(uses_gaze),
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
    for (int uses_gaze = 0; uses_gaze <= (weight > 0); uses_gaze++) {
        BaseClassifierId id = method_classifier(method, uses_gaze);
        g_autoptr(GVariant) own =
            g_variant_lookup_value(fields, classifier_key(uses_gaze), G_VARIANT_TYPE_VARDICT);
        if (own && kinds[id]->unpack)
            ensemble->classifiers[id] = kinds[id]->unpack(kinds[id], own, target, classes);
        if (!ensemble->classifiers[id])
            return NULL;
    }
    return g_steal_pointer(&ensemble);
}
