/* Stored cross-validations of task recognition: the tables `recognitions`, `folds` and
 * `predictions`. A recognition is identified by its canonical options and the dataset version of
 * the labelled sessions (see dataset_versions.h); its folds and predictions hang on its id.
 *
 * Functions that add or set need a write transaction. Blobs are opaque here:
 * analysis/recognition/stored_folds.c encodes them. */
#pragma once

#include "data/value.h"
#include "store/dataset_versions.h"

/* The recognition's id, or 0 if nothing of it is stored. The functions below accept 0. */
int64_t stored_recognition_find(Workspace *workspace, const Selection *selection,
                                const char *options);
/* Returns the id of the new or existing row. The dataset version must have been added. */
int64_t stored_recognition_add(Workspace *workspace, const Selection *selection,
                               const char *options, Value tasks);
/* The packed task names, or NULL if there is no such recognition. The caller frees them. */
GBytes *stored_recognition_tasks(Workspace *workspace, int64_t id);

/* The final model, fitted on every labelled session. Its vocabulary also depends on the unlabelled
 * sessions, so it is found only for exactly the selection that it was stored with. */
bool stored_recognition_has_model(Workspace *workspace, int64_t id, const Selection *selection);
/* NULL if there is none. The caller frees it. */
GBytes *stored_recognition_model(Workspace *workspace, int64_t id, const Selection *selection);
void stored_recognition_set_model(Workspace *workspace, int64_t id, const Selection *selection,
                                  GBytes *model);

typedef struct {
    int64_t training_windows;
    double seconds; /* the fold's share of the wall-clock time of training */
    GBytes *losses; /* the loss curve */
} StoredFold;

void stored_fold_clear(StoredFold *fold);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredFold, stored_fold_clear)

void stored_fold_add(Workspace *workspace, int64_t id, size_t number, const StoredFold *fold);
/* False if the fold is not stored. Otherwise the caller clears `fold`. */
bool stored_fold_get(Workspace *workspace, int64_t id, size_t number, StoredFold *fold);

/* The prediction for one test window. */
typedef struct {
    int64_t session;
    uint32_t first_atom, fold;
    const char *task, *predicted; /* the true task, and the most probable one */
    double confidence;            /* the probability of `predicted` */
    Value probabilities;          /* a blob, with the probability of each task */
} StoredPrediction;

void stored_prediction_add(Workspace *workspace, int64_t id, const StoredPrediction *prediction);

/* The prediction lasts only for the call. Returning false stops the iteration. */
typedef bool StoredPredictionVisitor(const StoredPrediction *prediction, void *data);

/* Visits the predictions of `*fold`, or of all folds if `fold` is NULL, by session id and then by
 * position. Returns false if the visitor did. */
bool stored_predictions_foreach(Workspace *workspace, int64_t id, const size_t *fold,
                                StoredPredictionVisitor *visit, void *data);
