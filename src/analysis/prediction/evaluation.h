/* Cross-validates the prediction of actions or intents, with folds by participant (see crossval.h).
 *
 * The order of calls: prediction_evaluation_new() assigns the folds and loads the scores that are
 * stored; running the result of prediction_crossval_new() computes and stores the others; and
 * comparison.h summarises them. */
#pragma once

#include "analysis/crossval.h"
#include "analysis/prediction/ensemble.h"
#include "store/prediction_scores.h"

/* All the scores of one fold. */
typedef struct {
    FoldScore of[METHOD_COUNT][PREDICTION_INPUT_COUNT];
} FoldScores;

typedef struct {
    const Study *study;               /* borrowed */
    const PredictionDataset *dataset; /* borrowed */
    EnsembleConfig config;            /* its methods are those asked for that the data allows */
    char *options;                    /* canonical; the key of the stored scores */
    size_t points;                    /* that are tested, in all the folds together */
    size_t folds;
    size_t *participant_folds; /* for each participant; NO_FOLD for one with nothing to test */
    FoldScores *scores;        /* for each fold */
} PredictionEvaluation;

/* If the dataset has gaze, two participants must have some, and only sessions with gaze are tested,
 * so that every input is scored on the same points. There are at most `max_folds` folds; 0 gives
 * one for each participant or, if that would be slow, five. Fails with ERROR_NO_DATA, saying what
 * to change, if there is too little to learn from. */
PredictionEvaluation *prediction_evaluation_new(const Study *study,
                                                const PredictionDataset *dataset,
                                                EnsembleConfig config, size_t max_folds,
                                                GError **error);
void prediction_evaluation_free(PredictionEvaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PredictionEvaluation, prediction_evaluation_free)

/* The names of the participants that a fold tests, with commas between. The caller frees it. */
char *prediction_fold_participants(const PredictionEvaluation *evaluation, size_t fold);

/* The evaluation must outlive the result, which the caller frees. */
Crossval *prediction_crossval_new(PredictionEvaluation *evaluation, Shard shard);

extern const CrossvalOps prediction_crossval_ops;
