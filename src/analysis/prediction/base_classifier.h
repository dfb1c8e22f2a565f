/* One classifier of one input. Each kind has a table of functions, and its own state follows a
 * Guesser. One thread at a time uses a guesser. */
#pragma once

#include "analysis/prediction/dataset.h"
#include "ml/context_mixture.h"
#include "ml/forest.h"

/* What a guesser is to learn, and from what. */
typedef struct {
    const PredictionDataset *dataset;
    PredictionTarget target;
    const bool *in_train;  /* for each trail */
    const GArray *points;  /* of those */
    const GArray *columns; /* of uint32_t: the gaze features that elimination kept */
    uint64_t seed;
} ClassifierData;

/* The settings that are chosen on held-out participants. */
typedef struct {
    ForestSize size; /* either is 0 until it is chosen */
    MixtureGate gate;
    uint32_t order;
    double temperature;
} Hyperparameters;

typedef struct BaseClassifier BaseClassifier;
typedef struct BaseClassifierOps BaseClassifierOps;

typedef enum { FEATURE_SET_ACTIONS, FEATURE_SET_GAZE, FEATURE_SET_BASIC_GAZE } FeatureSet;

struct BaseClassifierOps {
    FeatureSet features;
    BaseClassifier *(*fit)(const BaseClassifierOps *kind, const ClassifierData *data,
                           const Hyperparameters *params, Job *job, GError **error);
    /* Chooses the guesser's tuning on points of other trails. May be NULL. */
    bool (*tune)(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                 GError **error);
    /* A row of probabilities for each point. It is fastest if they come in order, also from call to
     * call; before points of other trails, call `rewind`, unless that is NULL. */
    void (*predict_proba)(BaseClassifier *classifier, const PredictionDataset *dataset,
                          const PredictionPoint *points, DenseMatrix rows, Job *job);
    void (*rewind)(BaseClassifier *classifier);
    void (*free)(BaseClassifier *classifier);
    /* For saving: floating fields (see serialize.h), and back, which gives NULL if they are
     * damaged. Both are NULL if this kind cannot be saved. */
    GVariant *(*pack)(const BaseClassifier *classifier);
    BaseClassifier *(*unpack)(const BaseClassifierOps *kind, GVariant *fields,
                              PredictionTarget target, size_t classes);
};

struct BaseClassifier {
    const BaseClassifierOps *ops;
    Hyperparameters params;
    size_t classes;
};

extern const BaseClassifierOps sequence_classifier, action_forest, gaze_forest, basic_gaze_forest,
    action_bayes, gaze_bayes;

static inline void base_classifier_free(BaseClassifier *classifier)
{
    classifier->ops->free(classifier);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BaseClassifier, base_classifier_free)

/* How many points' rows of probabilities to hold at once. */
static inline size_t prediction_batch_size(size_t classes)
{
    return CLAMP(2000000 / (classes + 1), 1, 8192);
}
