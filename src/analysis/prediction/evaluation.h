/* Cross-validates prediction, with folds by participant. Each fold's scores are stored as it ends,
 * so a run that is stopped goes on from there. */
#pragma once

#include "analysis/prediction/ensemble.h"

enum { TOP_K = 3 };

/* Of one method and source in one fold. */
typedef struct {
    uint64_t points;              /* 0 where there is no such score */
    double top_k_accuracy[TOP_K]; /* how often the truth is the first guess, in the first two, in
                          the first three */
    double seconds;               /* of fitting */
    ForestSize size;              /* of the forest, if the source has just one */
    double gaze_weight;           /* of gaze */
} FoldScore;

typedef struct {
    size_t folds;
    FoldScore (*scores)[METHOD_COUNT][PREDICTION_INPUT_COUNT]; /* for each fold */
    GPtrArray *participants;                                   /* of GString: each fold's */
    size_t points, classes;
    PredictionMethods methods; /* those asked for that the data allows */
} PredictionResult;

/* If the trails have gaze, two participants must, and only sessions with gaze are tested.
 * `folds` is at most; `key` says what else besides the recipe the trails rest on. Fails with
 * ERROR_NO_DATA, saying what to change, if there is too little to learn from. */
PredictionResult *prediction_evaluate(const Study *study, const PredictionDataset *dataset,
                                      const EnsembleConfig *config, size_t folds, const char *key,
                                      GError **error);
void prediction_result_free(PredictionResult *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PredictionResult, prediction_result_free)

/* Fails as prediction_evaluate() does, unless some point has a truth that another could differ
 * from. */
bool prediction_dataset_check(const PredictionDataset *dataset, PredictionTarget target,
                              GError **error);
