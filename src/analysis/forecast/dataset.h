/* The examples for forecasting the next UI element: points in traces, each with ranked candidates.
 * The candidates are the page's own elements if the log has them, and otherwise those that this and
 * the known sessions used on the same interface. The true next element is never added to them.
 *
 * No session informs its own forecasts. Those that are both known and forecast are dealt into up to
 * five folds, each ranked by trees that were fitted without it. */
#pragma once

#include "analysis/forecast/ranker.h"
#include "analysis/study.h"

enum {
    MIN_HISTORY = 5,
    MAX_KNOWN_STEPS = 100000, /* beyond this, only a sample of the known sessions is read */
};

typedef struct {
    const Session *session;
    size_t step; /* how many of its events come before this point */
    bool has_page;
    UiOperation next_operation;     /* the true one, unless the session ends here */
    UiOperation forecast_operation; /* that of the first candidate */
    RankingOutcome outcome;         /* its `truth` is an index into `candidates` */
    /* Unless the data set is only for grading the ranking: */
    GArray *candidates;       /* of CandidateElement, the likeliest first */
    const Timeline *timeline; /* of the whole session */
    Timeline history;         /* the prefix before this point; borrows its events */
    char *summary;            /* of the history, or NULL; see multiple_choice.h */
} NextElementExample;

typedef struct {
    GArray *examples;     /* of NextElementExample, session by session */
    size_t known_traces;  /* how many sessions it has learnt from */
    bool is_sampled;      /* those are a sample of the known ones */
    GPtrArray *timelines; /* these two own what the examples point into */
    ElementLog *log;
} NextElementDataset;

typedef struct {
    const Selection *known; /* the sessions to learn from */
    size_t candidates;      /* how many to keep, up to MAX_CANDIDATES */
    /* If not 0, make one example, just after this step. Otherwise make one for each action that has
     * MIN_HISTORY actions before it. */
    uint64_t step;
    bool only_grades; /* keep neither candidates nor timelines, which take most of the memory */
    uint64_t seed;
} NextElementConfig;

/* The data set may be empty. The caller frees it. */
NextElementDataset *next_elements_read(const Study *study, NextElementConfig config,
                                       GError **error);
void next_elements_free(NextElementDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NextElementDataset, next_elements_free)
