/* The stored outcome of a cross-validation (see experiment.h). */
#pragma once

#include "analysis/recognition/fold.h"
#include "stats/metrics.h"

typedef struct {
    StringTable *tasks;
    GArray *predictions; /* of Prediction, each made without its participant */
    size_t folds;
    GPtrArray *curves;       /* for each fold, an array of LossPoint; empty for a linear model */
    double windows_per_s;    /* of training, counting each epoch */
    double training_windows; /* of a fold, on average */
    TaskModel *model;        /* fitted on every labelled session; NULL unless that was asked for */
} RecognitionResult;

/* The plan must have been run. `past` is as in window_predictions_decide(). */
RecognitionResult *recognition_result_read(const Study *study, const RecognitionConfig *config,
                                           size_t past, GError **error);
void recognition_result_free(RecognitionResult *recognition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecognitionResult, recognition_result_free)

/* Of one fold, or of all if that is NO_FOLD. The caller frees it. */
ConfusionMatrix *recognition_confusion(const RecognitionResult *recognition, size_t fold,
                                       bool smoothed);
/* Each fold's macro F1, as an array of double that the caller frees. */
GArray *recognition_fold_f1s(const RecognitionResult *recognition, bool smoothed);

bool recognition_has_fold(const Study *study, const RecognitionConfig *config, size_t fold);
/* `seconds` is the fold's share of the time on the clock. */
bool recognition_store_fold(const Study *study, const RecognitionFold *fold, double seconds,
                            const GArray *curve, GError **error);
