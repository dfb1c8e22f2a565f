/* What the prediction of actions stores and reads. The table `prediction_scores` has a row for each
 * fold, method and input of a cross-validation, which is identified by its canonical options and
 * the dataset version of all its sessions (see dataset_versions.h). */
#pragma once

#include "store/dataset_versions.h"

enum { TOP_K = 3 };

/* How one method did with one input on one fold. */
typedef struct {
    uint64_t points;              /* that were tested; 0 where there is no such score */
    double top_k_accuracy[TOP_K]; /* top-1, top-2 and top-3 */
    double seconds;               /* of fitting */
    uint64_t trees, depth;        /* of the forest; 0 unless the score is of exactly one forest */
    double gaze_weight;           /* in the fusion; NaN unless both inputs were fused */
} FoldScore;

typedef struct {
    uint64_t fold;
    const char *method, *input; /* by name */
    FoldScore score;
} StoredScore;

/* Needs a write transaction in which the dataset version has been added. */
void stored_score_add(Workspace *workspace, const Selection *selection, const char *options,
                      const StoredScore *row);
/* Calls `visit` with each row, which lasts only for that call. */
void stored_scores_foreach(Workspace *workspace, const Selection *selection, const char *options,
                           void (*visit)(const StoredScore *row, void *data), void *data);

/* When each session of the selection began, in microseconds; 0 if it has no times. The caller frees
 * the array. */
int64_t *selection_start_times(Workspace *workspace, const Selection *selection);
