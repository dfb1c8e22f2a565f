/* Ranks the UI elements that may come next, from counts of which element followed which in other
 * traces on the same interface: a Markov model with skips. Make one model for each interface,
 * count its traces, and then rank. */
#pragma once

#include "data/event.h"

/* Mind2Web's three operations. Hovering and pressing Enter count as clicks. */
typedef enum { OPERATION_CLICK, OPERATION_SELECT, OPERATION_TYPE, UI_OPERATION_COUNT } UiOperation;
extern const char *const operation_names[UI_OPERATION_COUNT];
UiOperation operation_of(const Event *action);

typedef struct {
    const char *role, *label; /* either may be empty */
    UiOperation operation;    /* the one most often done on the element */
    double score;
    uint32_t page_position; /* its index on the page, which breaks ties */
} CandidateElement;

/* Whether the action is on an element with the candidate's role and label. */
bool candidate_is(const CandidateElement *candidate, const Event *action);

typedef struct TransitionModel TransitionModel;

TransitionModel *transition_model_new(void);
void transition_model_free(TransitionModel *model);
/* Counts a trace's actions if `sign` is 1, or takes them out again if it is -1. Their strings must
 * outlive the model. */
void transition_model_count(TransitionModel *model, const Event *actions, size_t count, int sign);

/* Returns an array of CandidateElement, the likeliest first, that the caller frees. `history` has
 * at least one action. Ranks `page` (also of CandidateElement) or, if that is NULL, the elements
 * that the model has seen. */
GArray *transition_model_rank(const TransitionModel *model, const Event *history, size_t count,
                              const GArray *page);
/* The same for the baseline, which ranks by how often each element followed the last one, and then
 * by how often it is used. */
GArray *transition_model_rank_baseline(const TransitionModel *model, const Event *history,
                                       size_t count, const GArray *page);
