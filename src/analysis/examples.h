/* The labelled sessions of a cross-validation, dealt into folds by participant. */
#pragma once

#include "analysis/cutting.h"
#include "analysis/plan.h"

#define NO_FOLD SIZE_MAX /* holds nobody out: the fit that is kept */

/* A labelled session that is at least a window long. */
typedef struct {
    size_t sequence; /* in the corpus */
    uint32_t task, fold;
    uint32_t first_window, window_count; /* among those of all examples */
} Example;

typedef struct {
    const Plan *plan;
    const Corpus *corpus;
    Names *tasks; /* in byte order */
    GArray *all;  /* of Example */
    size_t folds;
} Examples;

/* Borrows both. Fails with ERROR_NO_DATA, saying what to change, if there is too little to learn.
 */
Examples *examples_choose(const Corpus *corpus, const Plan *plan, GError **error);
void examples_free(Examples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Examples, examples_free)

static inline const Example *example_at(const Examples *examples, size_t index)
{
    return &g_array_index(examples->all, Example, index);
}

bool example_trains(const Examples *examples, const Example *example, size_t fold);
bool example_tests(const Examples *examples, const Example *example, size_t fold);
/* How many windows the fold is fitted on, once the plan's share is taken. */
size_t examples_training_count(const Examples *examples, size_t fold);

/* All their windows, in order. The caller frees them. */
Windows *examples_windows(const Examples *examples, const Study *study, GError **error);
