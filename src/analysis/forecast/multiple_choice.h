/* The next element as a multiple-choice question to a language model: the last actions, the summary
 * so far, and a letter for each candidate after A for none of them. The answer is two tokens: the
 * letter, and the last of the operation's name. */
#pragma once

#include "analysis/forecast/dataset.h"
#include "analysis/summaries/llm_summaries.h"
#include "nn/finetune.h"

/* Gives each crossing the summary of its past. One that gets no whole answer keeps none, and is
 * counted in `authored`. */
bool next_elements_summarise(NextElementDataset *points, TextGenerator *generator,
                             SummaryCounts *counts, Job *job, GError **error);

/* Fails if the model cannot take the question. */
bool multiple_choice_example(const LanguageModel *model, const NextElementExample *point,
                             ActionWording wording, FinetuneExample *exercise, GError **error);

typedef struct {
    float probabilities[MAX_CANDIDATES]; /* of each candidate; what is left is that of none */
    size_t best;                         /* of those, or NO_CANDIDATE if there is none */
    UiOperation operation;
    bool is_by_ranking; /* the model cannot spell the candidates, so the first stands and the
                           chances are NaN */
} ChoiceScores;

/* One for each crossing. The caller frees them. */
ChoiceScores *multiple_choice_answer(const LanguageModel *model, const NextElementDataset *points,
                                     ActionWording wording, Job *job, GError **error);
