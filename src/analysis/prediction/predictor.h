/* A predictor is one method, fitted on all sessions for both targets: the next action and the
 * intent. It holds all that it needs to predict in any workspace, and can be saved.
 *
 * Call predictor_fit() or predictor_unpack(), then predictor_top_k(). The caller frees it. */
#pragma once

#include "analysis/prediction/ensemble.h"

typedef struct {
    Modality modality;
    PredictionMethod method;
    StringTable *classes[TARGET_COUNT]; /* the actions, and the tasks */
    Ensemble *ensembles[TARGET_COUNT];  /* that of the intent is NULL without two tasks */
    /* Gaze is ignored for this long after an action, while the eyes are still on that action. It is
     * the 25th percentile of the delays seen in training. */
    double min_gaze_delay_ms;
} Predictor;

/* Fits the first of the configuration's methods; its target is ignored. `excluded` is a participant
 * to leave out, or NULL. */
Predictor *predictor_fit(const PredictionDataset *dataset, Modality modality, EnsembleConfig config,
                         const char *excluded, Job *job, GError **error);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* In the layout of serialize.h. The caller frees the bytes. */
GBytes *predictor_pack(const Predictor *predictor);
/* From that layout, or that of legacy_format.h. NULL if the blob is damaged or too new. */
Predictor *predictor_unpack(Value blob);

/* Whether gaze has any weight for either target. */
bool predictor_reads_gaze(const Predictor *predictor);
/* Whether the end of the dataset has gaze, and lies long enough after the last action to use it. */
bool predictor_uses_gaze_at_end(const Predictor *predictor, const PredictionDataset *dataset);

typedef struct {
    const char *name; /* the predictor owns it */
    float probability;
} RankedClass;

/* The `k` most probable classes at the end of the dataset, whose actions must be numbered as the
 * predictor's are: an array of RankedClass that the caller frees. `incremental` is as in
 * prediction_iterator_new(). */
GArray *predictor_top_k(Predictor *predictor, PredictionTarget target,
                        const PredictionDataset *dataset, size_t k, bool incremental, Job *job);
