/* The next element as a multiple-choice question to a language model: the last actions, the summary
 * so far, and a letter for each candidate after A for none of them. The answer is two tokens: the
 * letter, and the last of the operation's name. */
#pragma once

#include "analysis/authoring.h"
#include "nets/tuning.h"
#include "prediction/crossroads.h"

/* Gives each crossing the summary of its past. One that gets no whole answer keeps none, and is
 * counted in `authored`. */
bool choices_summarise(Crossroads *crossroads, Author *author, Authored *authored, Job *job,
                       GError **error);

/* Fails if the model cannot take the question. */
bool choice_exercise(const LanguageModel *model, const Crossing *crossing, Wording wording,
                     Exercise *exercise, GError **error);

typedef struct {
    float chances[MOST_CANDIDATES]; /* of each candidate; what is left is that of none */
    size_t best;                    /* of those, or NO_CANDIDATE if there is none */
    Operation operation;
    bool is_by_ranking; /* the model cannot spell the candidates, so the first stands and the
                           chances are NaN */
} Verdict;

/* One for each crossing. The caller frees them. */
Verdict *choices_answer(const LanguageModel *model, const Crossroads *crossroads, Wording wording,
                        Job *job, GError **error);
