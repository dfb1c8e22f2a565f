/* The examples for forecasting the next UI element: points in traces, each with ranked candidates.
 * The candidates are the page's own elements if the log has them, and otherwise those that other
 * sessions used on the same interface. The true next element is never added to them. */
#pragma once

#include "analysis/forecast/transition_model.h"
#include "analysis/study.h"

#define NO_CANDIDATE SIZE_MAX

enum { MIN_HISTORY = 5, MAX_CANDIDATES = 50 };

typedef struct {
    const Session *session;
    const Timeline *timeline;       /* of the whole session */
    Timeline history;               /* the prefix before this point; borrows its events */
    const Event *next;              /* the true next action; NULL after the last action */
    GArray *candidates;             /* of CandidateElement, the likeliest first */
    size_t truth;                   /* the index of the next element there, or NO_CANDIDATE */
    bool was_known;                 /* the next element was ranked, even if too low to be kept */
    bool baseline_is_right;         /* the most frequent successor is the next element */
    UiOperation baseline_operation; /* that successor's usual operation */
    char *summary;                  /* of the history, or NULL; see multiple_choice.h */
} NextElementExample;

typedef struct {
    GArray *examples;     /* of NextElementExample, session by session */
    GPtrArray *timelines; /* these two own what the examples point into */
    GStringChunk *strings;
} NextElementDataset;

typedef struct {
    const Selection *known; /* the sessions to count; an example never counts its own session */
    size_t candidates;      /* how many to keep, up to MAX_CANDIDATES */
    /* If not 0, make one example, just after this step. Otherwise make one for each action that has
     * MIN_HISTORY actions before it. */
    uint64_t step;
} NextElementConfig;

/* The data set may be empty. The caller frees it. */
NextElementDataset *next_elements_read(const Study *study, NextElementConfig config,
                                       GError **error);
void next_elements_free(NextElementDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NextElementDataset, next_elements_free)
