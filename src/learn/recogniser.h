/* Tells the task from one window of atoms: logistic regression over its weighted activities. */
#pragma once

#include "learn/logistic.h"
#include "lexicon/vocabulary.h"

typedef struct {
    Vocabulary *vocabulary;
    double *idf; /* of each symbol */
    Logistic *model;
} Recogniser;

typedef struct {
    uint32_t task;
    double confidence; /* that task's probability */
} Guess;

/* Takes `vocabulary`, which may have no merges. NULL if `job` is cancelled. */
Recogniser *recogniser_fit(Vocabulary *vocabulary, const Sequences *windows, const uint32_t *tasks,
                           size_t task_count, const Job *job, GError **error);
void recogniser_free(Recogniser *recogniser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recogniser, recogniser_free)

/* One guess for each window, which the caller frees. NULL if `job` is cancelled. */
Guess *recogniser_guess(const Recogniser *recogniser, const Sequences *windows, const Job *job,
                        GError **error);

/* For saving: a floating GVariant, and back. The latter gives NULL if the sizes do not fit. */
GVariant *recogniser_pack(const Recogniser *recogniser);
Recogniser *recogniser_unpack(GVariant *packed, size_t atom_count, size_t task_count);
