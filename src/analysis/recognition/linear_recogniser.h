/* The default recogniser, which tells the task from one window: multinomial logistic regression
 * over the tf-idf weights of the window's activities and other features (see features.h). It runs
 * on one CPU thread. The caller frees a fitted or unpacked recogniser. */
#pragma once

#include "analysis/recognition/windows.h"
#include "lexicon/vocabulary.h"
#include "ml/logistic.h"

/* The regression's columns are the vocabulary's symbols, and then `features`. */
typedef struct {
    const Vocabulary *vocabulary; /* borrowed */
    FeatureGroups groups;
    GArray *features; /* of WindowFeature: those in at least two training windows */
    double *idf;      /* the inverse document frequency of each column */
    LogisticRegression *model;
} LinearRecogniser;

/* `tasks` has the task of each window. NULL if `job` is cancelled. */
LinearRecogniser *linear_recogniser_fit(const Vocabulary *vocabulary, FeatureGroups groups,
                                        const WindowSet *windows, const uint32_t *tasks,
                                        size_t task_count, Progress progress, const Job *job,
                                        GError **error);
void linear_recogniser_free(LinearRecogniser *recogniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinearRecogniser, linear_recogniser_free)

/* Fills in a row of each task's probability for each window. */
bool linear_recogniser_predict_proba(const LinearRecogniser *recogniser, const WindowSet *windows,
                                     float *probabilities, const Job *job, GError **error);

/* To and from the fields of a saved model (see serialize.h). The packed GVariant is floating.
 * Unpacking returns NULL if the fields are damaged. */
GVariant *linear_recogniser_pack(const LinearRecogniser *recogniser);
LinearRecogniser *linear_recogniser_unpack(GVariant *fields, const Vocabulary *vocabulary,
                                           size_t task_count);
