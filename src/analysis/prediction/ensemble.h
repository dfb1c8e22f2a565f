/* The guessers that some methods call for, fitted together. A method is a guesser of actions, one
 * of gaze, and their fusion; methods share guessers.
 *
 * Whatever is to be chosen (a forest's size, the gate, the weight of gaze) is chosen by a first fit
 * on two thirds of the participants that is tried on the rest. Then all are fitted again on
 * everyone. */
#pragma once

#include "analysis/prediction/base_classifier.h"
#include "ml/fusion.h"

#define PREDICTION_METHOD_NAMES "blend forest basic-gaze bayes"

typedef enum {
    METHOD_BLEND,
    METHOD_FOREST,
    METHOD_BASIC_GAZE,
    METHOD_BAYES,
    METHOD_COUNT
} PredictionMethod;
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

typedef unsigned PredictionMethods; /* a bit for each */

const char *method_name(PredictionMethod method);
/* METHODS for any other name. */
PredictionMethod method_named(const char *name);
BaseClassifierId method_classifier(PredictionMethod method, bool uses_gaze);
/* "A", "G" or "AG"; and back, or PREDICTION_INPUT_COUNT. */
const char *prediction_input_name(PredictionInput input);
PredictionInput prediction_input_named(const char *name);

typedef struct {
    PredictionTarget target;
    PredictionMethods methods;
    ForestSize size; /* either is 0 to search the grid for it */
    uint64_t seed;
} EnsembleConfig;

typedef struct {
    size_t classes;
    BaseClassifier
        *classifiers[BASE_CLASSIFIER_COUNT]; /* NULL where not called for, or without gaze */
    double seconds[BASE_CLASSIFIER_COUNT];   /* of fitting, choosing included */
    double gaze_weights[METHOD_COUNT];       /* of gaze */
    float *frequencies;                      /* of the classes in training */
} Ensemble;

/* Unless the method is the blend, the taught trails must have a point. */
Ensemble *ensemble_fit(const PredictionDataset *dataset, const bool *in_train,
                       const EnsembleConfig *config, Job *job, GError **error);
void ensemble_free(Ensemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ensemble, ensemble_free)

/* Each guesser's probabilities for some points, a block at a time:
 *
 *     g_auto(Ballot) ballot = prediction_iterator_new(ensemble, trails, points, false);
 *     while (prediction_iterator_next(&ballot, job))
 *         use(ballot.point, prediction_iterator_probs(&ballot, METHOD_FOREST, FROM_BOTH));
 */
typedef struct {
    Ensemble *ensemble;
    const PredictionDataset *dataset;
    const GArray *points;
    size_t next; /* among those */
    PredictionPoint point;
    DenseMatrix rows[BASE_CLASSIFIER_COUNT];
    float *fused;
} PredictionIterator;

/* With `goes_on`, the trails are those of the ensemble's last ballot, perhaps longer. */
PredictionIterator prediction_iterator_new(Ensemble *ensemble, const PredictionDataset *dataset,
                                           const GArray *points, bool incremental);
bool prediction_iterator_next(PredictionIterator *iterator, Job *job);
/* Good until the next call. In a session without gaze, both is the actions alone, and gaze is NULL.
 */
const float *prediction_iterator_probs(PredictionIterator *iterator, PredictionMethod method,
                                       PredictionInput input);
void prediction_iterator_clear(PredictionIterator *iterator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PredictionIterator, prediction_iterator_clear)

/* Adds one method, which must not be naive Bayes, to fields for saving (see serialize.h). */
void ensemble_pack(const Ensemble *ensemble, PredictionMethod method, GVariantDict *fields);
/* The reverse. NULL if the fields are damaged. */
Ensemble *ensemble_unpack(GVariant *fields, PredictionMethod method, PredictionTarget target,
                          size_t classes);
