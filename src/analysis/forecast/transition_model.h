/* Which UI element comes next, from what other traces did on the same interface. */
#pragma once

#include "data/event.h"

/* The three of Mind2Web, where hovering and Enter count as clicks. */
typedef enum { OPERATION_CLICK, OPERATION_SELECT, OPERATION_TYPE, UI_OPERATION_COUNT } UiOperation;
extern const char *const operation_names[UI_OPERATION_COUNT];
UiOperation operation_of(const Event *action);

typedef struct {
    const char *role, *label; /* either may be empty */
    UiOperation operation;    /* its usual one */
    double score;
    uint32_t page_position; /* on its page, which breaks ties */
} CandidateElement;

bool candidate_is(const CandidateElement *candidate, const Event *action);

/* One interface's elements, and what follows what. */
typedef struct TransitionModel TransitionModel;

TransitionModel *transition_model_new(void);
void transition_model_free(TransitionModel *model);
/* Counts a trace's actions, or with a `sign` of -1 takes them out again. Their text must outlive
 * it. */
void transition_model_count(TransitionModel *model, const Event *actions, size_t count, int sign);

/* These give an array of CandidateElement that the caller frees, the likeliest first, after one
 * action or more. They rank `page` (also of CandidateElement), or if that is NULL the elements that
 * the atlas knows.
 */
GArray *transition_model_rank(const TransitionModel *model, const Event *past, size_t count,
                              const GArray *page);
/* The baseline: by how often each has followed the last element, and then by how often it is used.
 */
GArray *transition_model_rank_baseline(const TransitionModel *model, const Event *past,
                                       size_t count, const GArray *page);
