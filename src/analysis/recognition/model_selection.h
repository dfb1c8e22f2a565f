/* Nested model selection: choosing among candidate configurations without looking at the test.
 *
 * Each candidate is cross-validated twice: on the test folds, and on validation folds that are held
 * out of the training participants (RecognitionConfig.validating). In each fold the candidate with
 * the best validation F1 is chosen, and its test F1 is the fold's score.
 *
 * Call model_selection_add_configs(), run those configurations (see experiment.h), and then call
 * model_selection_read(). A single candidate needs no validation, and gets none. */
#pragma once

#include "analysis/recognition/results.h"
#include "stats/significance.h"

/* Appends to an array of RecognitionConfig all that choosing among the candidates needs. */
void model_selection_add_configs(GArray *configs, const RecognitionConfig *candidates,
                                 size_t count);

typedef struct {
    double validation_f1, test_f1; /* the means over the folds */
    size_t times_chosen;           /* in how many folds it had the best validation F1 */
} CandidateScore;

typedef struct {
    const RecognitionConfig *candidates; /* borrowed */
    size_t count;
    CandidateScore *scores; /* for each candidate */
    GArray *fold_f1s;       /* of double: in each fold, the test F1 of the chosen candidate */
    size_t most_chosen;     /* the candidate that most folds chose */
    size_t best_on_test; /* the candidate with the best test F1, which is optimistically biased */
} ModelSelection;

/* The candidates must have the same folds. The caller frees the result. */
ModelSelection *model_selection_read(const Study *study, const RecognitionConfig *candidates,
                                     size_t count, GError **error);
void model_selection_free(ModelSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelSelection, model_selection_free)

/* Tests whether the fold scores of an array of ModelSelection * differ. Returns the one-way ANOVA,
 * and appends a TukeyPair for every two of them to `pairs`. */
Anova model_selections_compare(const GPtrArray *selections, GArray *pairs);
