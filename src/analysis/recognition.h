/* The stored outcome of a cross-validation (see experiment.h). */
#pragma once

#include "analysis/fold.h"
#include "learn/metrics.h"

typedef struct {
    Names *tasks;
    GArray *predictions; /* of Prediction, each made without its participant */
    size_t folds;
    GPtrArray *curves;       /* for each fold, an array of LossPoint; empty for a linear model */
    double windows_per_s;    /* of training, counting each epoch */
    double training_windows; /* of a fold, on average */
    TaskModel *model;        /* fitted on every labelled session; NULL unless that was asked for */
} Recognition;

/* The plan must have been run. `past` is as in predictions_decide(). */
Recognition *recognition_read(const Study *study, const Plan *plan, size_t past, GError **error);
void recognition_free(Recognition *recognition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recognition, recognition_free)

/* Of one fold, or of all if that is NO_FOLD. The caller frees it. */
Confusion *recognition_confusion(const Recognition *recognition, size_t fold, bool smoothed);
/* Each fold's macro F1, as an array of double that the caller frees. */
GArray *recognition_scores(const Recognition *recognition, bool smoothed);

bool recognition_has_fold(const Study *study, const Plan *plan, size_t fold);
/* `seconds` is the fold's share of the time on the clock. */
bool recognition_store_fold(const Study *study, const Fold *fold, double seconds,
                            const GArray *curve, GError **error);
