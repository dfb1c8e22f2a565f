/* The labelled sessions of a cross-validation, dealt into folds by participant. */
#pragma once

#include "analysis/recognition/config.h"
#include "analysis/recognition/windower.h"

#define NO_FOLD SIZE_MAX /* holds nobody out: the fit that is kept */

/* A labelled session that is at least a window long. */
typedef struct {
    size_t sequence; /* in the corpus */
    uint32_t task, fold;
    uint32_t first_window, window_count; /* among those of all examples */
} LabelledSession;

typedef struct {
    const RecognitionConfig *config;
    const Corpus *corpus;
    StringTable *tasks; /* in byte order */
    GArray *sessions;   /* of LabelledSession */
    size_t folds;
} RecognitionDataset;

/* Borrows both. Fails with ERROR_NO_DATA, saying what to change, if there is too little to learn.
 */
RecognitionDataset *recognition_dataset_new(const Corpus *corpus, const RecognitionConfig *config,
                                            GError **error);
void recognition_dataset_free(RecognitionDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecognitionDataset, recognition_dataset_free)

static inline const LabelledSession *labelled_session_at(const RecognitionDataset *dataset,
                                                         size_t index)
{
    return &g_array_index(dataset->sessions, LabelledSession, index);
}

bool in_training_set(const RecognitionDataset *dataset, const LabelledSession *labelled,
                     size_t fold);
bool in_test_set(const RecognitionDataset *dataset, const LabelledSession *labelled, size_t fold);
/* How many windows the fold is fitted on, once the plan's share is taken. */
size_t training_window_count(const RecognitionDataset *dataset, size_t fold);

/* All their windows, in order. The caller frees them. */
WindowSet *recognition_dataset_windows(const RecognitionDataset *dataset, const Study *study,
                                       GError **error);
