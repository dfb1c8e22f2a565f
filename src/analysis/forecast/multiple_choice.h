/* Poses the next UI element to a language model as a multiple-choice question. The prompt has the
 * last actions, a summary of the history, and the candidates. The answer is a candidate's own words
 * or "none", a separator, and the last token of the operation's name. Each option is scored by the
 * likelihood of its answer. Summarise the histories first, if the adapter was tuned with summaries.
 *
 * The candidates are listed alphabetically: in the ranking's order, a model learns only to take the
 * first. And they have no letters, since a small model is slow to tie a letter to its option. */
#pragma once

#include "analysis/forecast/dataset.h"
#include "analysis/summaries/llm_summaries.h"
#include "nn/finetune.h"

/* Sets each example's `summary`. An example that gets no usable answer keeps NULL, and is counted
 * in `counts`. */
bool next_elements_summarise(NextElementDataset *points, TextGenerator *generator,
                             SummaryCounts *counts, Job *job, GError **error);

void next_elements_summarise_by_rules(NextElementDataset *points);

/* The question with its right answer, for fine-tuning. Fails if it is too long for the model. */
bool multiple_choice_example(const LanguageModel *model, const NextElementExample *point,
                             ActionWording wording, FinetuneExample *example, GError **error);

typedef struct {
    float probabilities[MAX_CANDIDATES + 1]; /* by candidate, and then that of "none" */
    size_t best;                             /* the likeliest candidate */
    UiOperation operation;
    /* The model lacks the candidates' script: `best` is the first, and probabilities are NaN. */
    bool is_by_ranking;
} ChoiceScores;

/* Returns a ChoiceScores for each example, from a model that was opened with `adapter`. The caller
 * frees the array. */
ChoiceScores *multiple_choice_answer(const LanguageModel *model, const AdapterFiles *adapter,
                                     const NextElementDataset *points, Job *job, GError **error);
