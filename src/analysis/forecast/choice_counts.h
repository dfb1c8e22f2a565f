/* What the known sessions chose, counted in many contexts: after this element, on this page, after
 * typing in any field, and so on. Broad contexts are shared among interfaces, and so carry over to
 * a new one. A trace can be taken out again, which is how none informs its own forecasts. Counting
 * a step or reading a candidate's counts takes a few dozen hash look-ups. */
#pragma once

#include "analysis/forecast/situation.h"

typedef struct ChoiceCounts ChoiceCounts;

ChoiceCounts *choice_counts_new(const ElementLog *log);
void choice_counts_free(ChoiceCounts *counts);
void choice_counts_reset(ChoiceCounts *counts);
/* Counts the trace's step number `at` if `sign` is 1, or takes it out again if it is -1. */
void choice_counts_update(ChoiceCounts *counts, const ElementTrace *trace, size_t at, int sign);

/* How many traces of the interface are counted, and how many of their steps took the element. */
int choice_counts_traces(const ChoiceCounts *counts, uint32_t interface);
int choice_counts_uses(const ChoiceCounts *counts, uint32_t interface, uint32_t element);
/* How often the element came directly after the situation's last one. */
int choice_counts_successions(const ChoiceCounts *counts, const Situation *situation,
                              uint32_t element);

/* Fills in a score for each candidate, which needs no learning: that of a Markov model with skips,
 * in which elements are matched by label. It reads only the candidates' elements. */
void choice_counts_transitions(const ChoiceCounts *counts, const Situation *situation,
                               float *scores);

enum { COUNTED_PAIRS = 26 };

/* How often the like of a candidate was taken: out of the times that it was on a page or, at a
 * point without one, out of all steps. */
typedef struct {
    float of_pair[COUNTED_PAIRS]; /* for each pair of a context and a trait, such as its role */
    float best_word, mean_word;   /* for its label's words, on any interface */
    float word_pairs;             /* for those words, after the words of the last step's label */
} ChoiceRates;

/* Fills in one for each candidate of a described situation. */
void choice_counts_rates(const ChoiceCounts *counts, const Situation *situation,
                         ChoiceRates *rates);

/* The operation most likely done on the candidate, if it comes next. */
UiOperation choice_counts_operation(const ChoiceCounts *counts, const Situation *situation,
                                    const Candidate *candidate);
/* The operation most often done on the element. */
UiOperation choice_counts_usual_operation(const ChoiceCounts *counts, uint32_t interface,
                                          uint32_t element);
