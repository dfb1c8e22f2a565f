/* One method fitted on all sessions for both aims, with all that it needs to guess anywhere. */
#pragma once

#include "prediction/ensemble.h"

typedef struct {
    Modality modality;
    Method method;
    Names *classes[AIMS];      /* the actions, and the tasks */
    Ensemble *ensembles[AIMS]; /* the latter is NULL without two tasks */
    /* Gaze is learnt from just before actions. Sooner than this after the last one, the eyes are
     * still on that, and would mislead. */
    double patience_ms;
} Predictor;

/* The recipe's one method; its aim is not read. `excepted`, if not NULL, is a participant who is
 * left out. */
Predictor *predictor_fit(const Trails *trails, Modality modality, EnsembleRecipe recipe,
                         const char *excepted, Job *job, GError **error);
void predictor_free(Predictor *predictor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Predictor, predictor_free)

/* In the layout of packing.h. The caller frees it. */
GBytes *predictor_pack(const Predictor *predictor);
/* From that layout or the unversioned one. NULL if the blob is damaged, or of a newer version. */
Predictor *predictor_unpack(Value blob);

bool predictor_reads_gaze(const Predictor *predictor);
/* Whether it does so at the end of these trails. */
bool predictor_sees(const Predictor *predictor, const Trails *trails);

typedef struct {
    const char *name;
    float probability;
} Guess;

/* The likeliest `most` at the end of the trails, whose actions are numbered as the predictor's: an
 * array of Guess that the caller frees. `goes_on` is as in ballot_new(). */
GArray *predictor_guess(Predictor *predictor, Aim aim, const Trails *trails, size_t most,
                        bool goes_on, Job *job);
