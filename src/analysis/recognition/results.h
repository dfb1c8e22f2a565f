/* The outcome of one cross-validation of task recognition, read from the workspace after
 * experiment.h has run it, and its scores. */
#pragma once

#include "analysis/recognition/stored_folds.h"
#include "stats/descriptive.h"
#include "stats/metrics.h"

typedef struct {
    StringTable *tasks;
    GArray *predictions; /* of WindowPrediction, each by a model that never saw its participant */
    size_t folds;
    GPtrArray *curves; /* for each fold, an array of EpochLoss, which is empty for a linear model */
    double windows_per_s;    /* the speed of training; a window counts once in each epoch */
    double training_windows; /* the mean over the folds */
    TaskModel *model;        /* the final model; NULL unless a final fit was run */
} RecognitionResult;

/* Reads every test window's prediction. All the folds must be stored. `past` is as in
 * window_predictions_decide(). The caller frees the result. */
RecognitionResult *recognition_result_read(const Study *study, const RecognitionConfig *config,
                                           size_t past, GError **error);
/* What task_model_apply() predicted for the sessions that have a task, as a result of one fold with
 * no model or curves. Its tasks are the model's, and then any others of those sessions. The caller
 * frees it. */
RecognitionResult *recognition_result_of_applied(const TaskModel *model, const GArray *predictions);
void recognition_result_free(RecognitionResult *recognition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecognitionResult, recognition_result_free)

/* `smoothed` scores WindowPrediction.smoothed in place of WindowPrediction.predicted. */

/* The confusion matrix of one fold, or of all folds for NO_FOLD. The caller frees it. */
ConfusionMatrix *recognition_confusion(const RecognitionResult *recognition, size_t fold,
                                       bool smoothed);
/* The mean and standard deviation of the folds' macro F1. */
MeanSd recognition_f1(const RecognitionResult *recognition, bool smoothed);

/* Reads a result only for each fold's unsmoothed macro F1: an array of double that the caller
 * frees. */
GArray *recognition_read_fold_f1s(const Study *study, const RecognitionConfig *config,
                                  GError **error);

/* How many labelled sessions of the modality were too short to have a window. */
size_t recognition_short_sessions(const RecognitionResult *recognition, const Selection *selection,
                                  Modality modality);
/* The tasks that only one fold's participants have, so that no model that is tested on them has
 * learnt them. The caller frees the array, which borrows the names. */
GPtrArray *recognition_unlearnt_tasks(const RecognitionResult *recognition);
