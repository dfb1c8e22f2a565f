/* The interface of the classifiers that an ensemble combines (see ensemble.h). Each reads one
 * input, actions or gaze. sequence_classifier.c and baselines.c implement it; their structs start
 * with a BaseClassifier.
 *
 * The order of calls is fit or unpack; tune, if wanted; predict_proba any number of times; free.
 * Predicting may change a classifier's state, so one thread at a time uses it. */
#pragma once

#include "analysis/prediction/dataset.h"
#include "ml/context_mixture.h"
#include "ml/forest.h"
#include "util/progress.h"

/* The most points that each tree is grown on, or 0 for no limit. A forest whose size the user gave
 * in full has none. */
static inline size_t forest_max_samples(ForestSize asked)
{
    return asked.trees && asked.depth ? 0 : 100000;
}

/* The examples to train or to tune on. */
typedef struct {
    const PredictionDataset *dataset;
    PredictionTarget target;
    const bool *in_train;  /* for each sequence: whether it may be trained on */
    const GArray *points;  /* of PredictionPoint */
    const GArray *columns; /* of uint32_t: the gaze features that feature elimination kept */
    uint64_t seed;
    size_t max_samples; /* of a forest; see forest_max_samples() */
    Progress progress;  /* of the fit, which need not report any */
} ClassifierData;

/* What is tuned on held-out participants. Each classifier reads only its own fields. */
typedef struct {
    ForestSize size;    /* of a forest; either number is 0 until it has been tuned */
    MixtureGate gate;   /* of the context mixture */
    uint32_t order;     /* of the Markov classifier */
    double temperature; /* which softens the Markov classifier's probabilities */
} Hyperparameters;

typedef struct BaseClassifier BaseClassifier;
typedef struct BaseClassifierOps BaseClassifierOps;

typedef enum { FEATURE_SET_ACTIONS, FEATURE_SET_GAZE, FEATURE_SET_BASIC_GAZE } FeatureSet;

struct BaseClassifierOps {
    FeatureSet features;
    bool is_forest; /* so Hyperparameters.size describes it */
    BaseClassifier *(*fit)(const BaseClassifierOps *ops, const ClassifierData *data,
                           const Hyperparameters *params, Job *job, GError **error);
    /* Roughly how many seconds fitting and tuning take on one thread. */
    double (*estimate_seconds)(const BaseClassifierOps *ops, ForestSize size, double points,
                               double classes);
    /* Sets the classifier's `params` to what does best on held-out points. May be NULL. */
    bool (*tune)(BaseClassifier *classifier, const ClassifierData *held_out, Job *job,
                 GError **error);
    /* Fills in a row of probabilities for each of `rows.rows` points. It is fastest if the points
     * come in order, also from one call to the next. */
    void (*predict_proba)(BaseClassifier *classifier, const PredictionDataset *dataset,
                          const PredictionPoint *points, DenseMatrix rows, Job *job);
    /* Must be called before predicting on another dataset. NULL if the classifier has no state. */
    void (*rewind)(BaseClassifier *classifier);
    void (*free)(BaseClassifier *classifier);
    /* To and from the fields of a saved model (see serialize.h); `unpack` returns NULL if they are
     * damaged. Both are NULL if this classifier cannot be saved. */
    GVariant *(*pack)(const BaseClassifier *classifier);
    BaseClassifier *(*unpack)(const BaseClassifierOps *ops, GVariant *fields,
                              PredictionTarget target, size_t classes);
};

struct BaseClassifier {
    const BaseClassifierOps *ops;
    Hyperparameters params;
    size_t classes;
};

extern const BaseClassifierOps action_sequences, action_forest, gaze_forest, basic_gaze_forest,
    action_bayes, gaze_bayes;

static inline void base_classifier_free(BaseClassifier *classifier)
{
    classifier->ops->free(classifier);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BaseClassifier, base_classifier_free)

/* How many points to predict at once, so that their probabilities take at most 8 MB. */
static inline size_t prediction_batch_size(size_t classes)
{
    return CLAMP(2000000 / (classes + 1), 1, 8192);
}
