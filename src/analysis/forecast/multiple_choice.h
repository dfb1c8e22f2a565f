/* Poses the next UI element to a language model as a multiple-choice question, as Mind2Web does.
 * The prompt has the last actions, a summary of the history, and a letter for each candidate, with
 * A for "none of the above". The answer is two tokens: the letter, and the last token of the
 * operation's name. Summarise the histories first, if the adapter was tuned with summaries. */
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
    float probabilities[MAX_CANDIDATES]; /* by candidate; the remainder is that of "none" */
    size_t best; /* the likeliest candidate, or NO_CANDIDATE if there is none */
    UiOperation operation;
    /* The model lacks the candidates' script: `best` is the first, and probabilities are NaN. */
    bool is_by_ranking;
} ChoiceScores;

/* Returns a ChoiceScores for each example. The caller frees the array. */
ChoiceScores *multiple_choice_answer(const LanguageModel *model, const NextElementDataset *points,
                                     ActionWording wording, Job *job, GError **error);
