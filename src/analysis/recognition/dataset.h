/* The labelled sessions of one cross-validation of task recognition, assigned to folds by
 * participant. Making a dataset is cheap; recognition_dataset_windows() does the slow part. */
#pragma once

#include "analysis/crossval.h"
#include "analysis/recognition/config.h"
#include "analysis/recognition/windower.h"

enum { MAX_TASKS = 1000 };

/* A labelled session that is at least a window long. */
typedef struct {
    size_t sequence; /* its index in the corpus */
    uint32_t task, fold;
    uint32_t first_window, window_count; /* its range in recognition_dataset_windows() */
} LabelledSession;

typedef struct {
    const RecognitionConfig *config;
    const Corpus *corpus;
    StringTable *tasks; /* sorted by name */
    GArray *sessions;   /* of LabelledSession */
    size_t folds;
} RecognitionDataset;

/* Borrows the corpus and the configuration. Fails with ERROR_NO_DATA, saying what to change, if
 * there is too little to learn from. The caller frees the result. */
RecognitionDataset *recognition_dataset_new(const Corpus *corpus, const RecognitionConfig *config,
                                            GError **error);
void recognition_dataset_free(RecognitionDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecognitionDataset, recognition_dataset_free)

static inline const LabelledSession *labelled_session_at(const RecognitionDataset *dataset,
                                                         size_t index)
{
    return &g_array_index(dataset->sessions, LabelledSession, index);
}

/* `fold` may be NO_FOLD, which trains on every session. In a validating configuration the test set
 * is the validation set, and the true test set is in neither. */
bool in_training_set(const RecognitionDataset *dataset, const LabelledSession *labelled,
                     size_t fold);
bool in_test_set(const RecognitionDataset *dataset, const LabelledSession *labelled, size_t fold);
/* How many windows the fold trains on, after `train_fraction` is applied. */
size_t training_window_count(const RecognitionDataset *dataset, size_t fold);

/* The windows of all the sessions, in order. This may read every session's events, as a stage of
 * the study's job. The caller frees the result. */
WindowSet *recognition_dataset_windows(const RecognitionDataset *dataset, const Study *study,
                                       GError **error);
