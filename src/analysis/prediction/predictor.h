/* One method fitted on all sessions for both aims, with all that it needs to guess anywhere. */
#pragma once

#include "analysis/prediction/ensemble.h"

typedef struct {
    Modality modality;
    PredictionMethod method;
    StringTable *classes[TARGET_COUNT]; /* the actions, and the tasks */
    Ensemble *ensembles[TARGET_COUNT];  /* the latter is NULL without two tasks */
    /* Gaze is learnt from just before actions. Sooner than this after the last one, the eyes are
     * still on that, and would mislead. */
    double min_gaze_delay_ms;
} Predictor;

/* The recipe's one method; its aim is not read. `excepted`, if not NULL, is a participant who is
 * left out. */
Predictor *predictor_fit(const PredictionDataset *dataset, Modality modality, EnsembleConfig config,
                         const char *excluded, Job *job, GError **error);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* In the layout of serialize.h. The caller frees it. */
GBytes *predictor_pack(const Predictor *predictor);
/* From that layout or the unversioned one. NULL if the blob is damaged, or of a newer version. */
Predictor *predictor_unpack(Value blob);

bool predictor_reads_gaze(const Predictor *predictor);
/* Whether it does so at the end of these trails. */
bool predictor_uses_gaze_at_end(const Predictor *predictor, const PredictionDataset *dataset);

typedef struct {
    const char *name;
    float probability;
} RankedClass;

/* The likeliest `most` at the end of the trails, whose actions are numbered as the predictor's: an
 * array of RankedClass that the caller frees. `goes_on` is as in prediction_iterator_new(). */
GArray *predictor_top_k(Predictor *predictor, PredictionTarget target,
                        const PredictionDataset *dataset, size_t k, bool incremental, Job *job);
