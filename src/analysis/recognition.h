/* Cross-validates task recognition. Folds are by participant, and all that is fitted, the
 * vocabulary included, sees only the training participants. */
#pragma once

#include "analysis/task_model.h"
#include "base/text.h"

typedef struct {
    Modality modality;
    size_t window;
    size_t merges; /* 0 for no encoding */
    size_t folds;  /* at most */
    bool shuffled; /* the sessions swap labels at random, to show what chance gives */
    uint64_t seed; /* of that */
} RecognitionPlan;

typedef struct {
    TaskModel *model;    /* fitted on every labelled session */
    GArray *predictions; /* of Prediction, each made without its participant */
    size_t folds;
    double windows_per_s; /* of training */
} Recognition;

/* "none" or "bpe-K". */
Short recognition_encoding(const RecognitionPlan *plan);
/* The plan as options of `recognise`. The caller frees it. */
char *recognition_options(const RecognitionPlan *plan);

/* Fails with ERROR_NO_DATA, saying what to change, if there is too little to learn from. */
Recognition *recognition_get(const Study *study, const RecognitionPlan *plan, GError **error);
void recognition_free(Recognition *recognition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recognition, recognition_free)
