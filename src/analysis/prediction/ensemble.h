/* Fits the classifiers of one or more prediction methods. A method is a classifier of actions, a
 * classifier of gaze, and the late fusion of the two. Methods share classifiers, so an ensemble
 * fits each only once.
 *
 * Hyperparameters and fusion weights are tuned by a first fit on two thirds of the training
 * participants, which is validated on the other third. Then everything is fitted again on all of
 * them. Call ensemble_fit() or ensemble_unpack(), and predict with a PredictionIterator. */
#pragma once

#include "analysis/prediction/base_classifier.h"
#include "ml/fusion.h"

#define PREDICTION_METHOD_NAMES "blend forest basic-gaze bayes"

typedef enum {
    METHOD_BLEND,      /* the default: a sequence model of actions, and a forest of gaze */
    METHOD_FOREST,     /* the published method: a random forest for each input */
    METHOD_BASIC_GAZE, /* a baseline: the same with few gaze features */
    METHOD_BAYES,      /* a baseline: naive Bayes for each input */
    METHOD_COUNT
} PredictionMethod;

typedef unsigned PredictionMethods; /* a set of METHOD_BIT()s */

#define METHOD_BIT(method) (1U << (method))
#define ALL_METHODS (METHOD_BIT(METHOD_COUNT) - 1)

/* The set must not be empty. */
static inline PredictionMethod first_method(PredictionMethods methods)
{
    return (PredictionMethod)g_bit_nth_lsf(methods, -1);
}

typedef enum { FROM_ACTIONS, FROM_GAZE, FROM_BOTH, PREDICTION_INPUT_COUNT } PredictionInput;

typedef enum {
    ACTION_SEQUENCES,
    ACTION_FOREST,
    ACTION_BAYES,
    GAZE_FOREST,
    BASIC_GAZE_FOREST,
    GAZE_BAYES,
    BASE_CLASSIFIER_COUNT
} BaseClassifierId;

const char *method_name(PredictionMethod method);
/* METHOD_COUNT for an unknown name. */
PredictionMethod method_named(const char *name);
/* `input` is FROM_ACTIONS or FROM_GAZE. */
BaseClassifierId method_classifier(PredictionMethod method, PredictionInput input);
/* "A", "G" or "AG". */
const char *prediction_input_name(PredictionInput input);
/* PREDICTION_INPUT_COUNT for an unknown name. */
PredictionInput prediction_input_named(const char *name);

typedef struct {
    PredictionTarget target;
    PredictionMethods methods;
    ForestSize size; /* a number that is 0 is found by grid search */
    uint64_t seed;
    /* Also tune on each session's first actions. Only the blend without gaze can predict those. */
    bool tunes_on_openings;
    Progress progress; /* of ensemble_fit() */
} EnsembleConfig;

typedef struct {
    size_t classes;
    /* NULL where no method needs the classifier, or it has no gaze to learn from. */
    BaseClassifier *classifiers[BASE_CLASSIFIER_COUNT];
    double seconds[BASE_CLASSIFIER_COUNT]; /* of fitting and tuning each */
    double gaze_weights[METHOD_COUNT];     /* in each method's fusion, from 0 to 1 */
    float *frequencies;                    /* of the classes, among the training points with gaze */
} Ensemble;

/* Trains on the sequences that are `in_train`. They must have a point, unless the only method is
 * the blend. The caller frees the result. */
Ensemble *ensemble_fit(const PredictionDataset *dataset, const bool *in_train,
                       const EnsembleConfig *config, Job *job, GError **error);
void ensemble_free(Ensemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ensemble, ensemble_free)

/* Roughly how long ensemble_fit() takes on one thread for so many training points. This comes from
 * counts of operations; nothing is timed. */
double ensemble_estimate_seconds(const PredictionDataset *dataset, const EnsembleConfig *config,
                                 size_t points);
/* The same for predicting and scoring so many points. */
double ensemble_estimate_test_seconds(const PredictionDataset *dataset,
                                      const EnsembleConfig *config, size_t points);

/* Goes through points, and predicts them a batch at a time:
 *
 *     g_auto(PredictionIterator) it = prediction_iterator_new(ensemble, dataset, points, false);
 *     while (prediction_iterator_next(&it, job))
 *         use(it.point, prediction_iterator_probs(&it, METHOD_FOREST, FROM_BOTH));
 */
typedef struct {
    Ensemble *ensemble;
    const PredictionDataset *dataset;
    const GArray *points;                    /* of PredictionPoint */
    size_t next;                             /* an index into `points` */
    PredictionPoint point;                   /* the current one */
    DenseMatrix rows[BASE_CLASSIFIER_COUNT]; /* each classifier's probabilities for the batch */
    float *fused;                            /* room for one row */
} PredictionIterator;

/* Set `incremental` if the sequences extend those of the ensemble's previous iterator; the
 * classifiers then keep their state. */
PredictionIterator prediction_iterator_new(Ensemble *ensemble, const PredictionDataset *dataset,
                                           const GArray *points, bool incremental);
/* False after the last point, or once `job` is cancelled. */
bool prediction_iterator_next(PredictionIterator *iterator, Job *job);
/* Each class's probability at the current point; valid until the next call. In a session without
 * gaze, FROM_BOTH is the same as FROM_ACTIONS, and FROM_GAZE gives NULL. */
const float *prediction_iterator_probs(PredictionIterator *iterator, PredictionMethod method,
                                       PredictionInput input);
void prediction_iterator_clear(PredictionIterator *iterator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PredictionIterator, prediction_iterator_clear)

/* Adds one method, which must not be naive Bayes, to a saved model's fields (see serialize.h). */
void ensemble_pack(const Ensemble *ensemble, PredictionMethod method, GVariantDict *fields);
/* The reverse. NULL if the fields are damaged. */
Ensemble *ensemble_unpack(GVariant *fields, PredictionMethod method, PredictionTarget target,
                          size_t classes);
