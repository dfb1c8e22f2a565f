/* Tells the task from one window: logistic regression over its weighted activities and traits. */
#pragma once

#include "analysis/recognition/windows.h"
#include "lexicon/vocabulary.h"
#include "ml/logistic.h"

/* Its columns are the vocabulary's symbols, and then its traits. */
typedef struct {
    const Vocabulary *vocabulary; /* borrowed */
    FeatureGroups groups;
    GArray *features; /* of Trait: those that two training windows or more have */
    double *idf;      /* of each column */
    LogisticRegression *model;
} LinearRecogniser;

/* NULL if `job` is cancelled. */
LinearRecogniser *linear_recogniser_fit(const Vocabulary *vocabulary, FeatureGroups groups,
                                        const WindowSet *windows, const uint32_t *tasks,
                                        size_t task_count, const Job *job, GError **error);
void linear_recogniser_free(LinearRecogniser *recogniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearRecogniser, linear_recogniser_free)

/* Fills in a row of each task's probability for each window. */
bool linear_recogniser_predict_proba(const LinearRecogniser *recogniser, const WindowSet *windows,
                                     float *probabilities, const Job *job, GError **error);

/* For saving: floating fields (see serialize.h), and back. NULL if they are damaged. */
GVariant *linear_recogniser_pack(const LinearRecogniser *recogniser);
LinearRecogniser *linear_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                           size_t task_count);
