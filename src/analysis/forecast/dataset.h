/* The points of traces at which the next element is forecast, each with its ranked candidates.
 * Those are the page's own if the log has them, and otherwise what other sessions used on the
 * interface. The element that did come next is never added. */
#pragma once

#include "analysis/forecast/transition_model.h"
#include "analysis/study.h"

#define NO_CANDIDATE SIZE_MAX

enum { MIN_HISTORY = 5, MAX_CANDIDATES = 50 };

typedef struct {
    const Session *session;
    const Timeline *timeline;
    Timeline history;   /* its start, with borrowed events */
    const Event *next;  /* NULL after the last action */
    GArray *candidates; /* of Candidate, the likeliest first */
    size_t truth;       /* the place of the next element among them, or NO_CANDIDATE */
    bool was_known;     /* it was among those that were ranked, however low */
    bool baseline_is_right;
    UiOperation baseline_operation;
    char *summary; /* of the past, once next_elements_summarise() has run */
} NextElementExample;

typedef struct {
    GArray *examples; /* of NextElementExample */
    GPtrArray *timelines;
    GStringChunk *strings;
} NextElementDataset;

typedef struct {
    const Selection *known; /* the sessions to learn from; each point leaves its own out */
    size_t candidates;      /* how many to keep */
    uint64_t step; /* if not 0, the one point after this step; otherwise each with MIN_HISTORY
                      before it */
} NextElementConfig;

NextElementDataset *next_elements_read(const Study *study, NextElementConfig how, GError **error);
void next_elements_free(NextElementDataset *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NextElementDataset, next_elements_free)
