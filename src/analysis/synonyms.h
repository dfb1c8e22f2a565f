/* Different routes whose summaries say much the same. */
#pragma once

#include "analysis/study.h"
#include "language/routes.h"

/* A session's actions, or those of one sub-goal. */
typedef struct {
    const Session *session;
    uint64_t first_step, last_step; /* 0 for the whole session */
    const char *summary;
    Route route;
} Span;

/* "SESSION" or "SESSION:FIRST-LAST". The caller frees it. */
char *span_name(const Span *span);
/* The actions among a timeline's steps `first` to `last`, which may lie past its end: an array of
 * Event that borrows the timeline's strings. The caller frees it. */
GArray *timeline_actions(const Timeline *timeline, uint64_t first, uint64_t last);

typedef struct {
    const Span *a, *b;
    double similarity;
    SynonymKind kind;
} Synonym;

typedef struct {
    GArray *pairs;                 /* of Synonym, the most similar first */
    uint64_t total;                /* before the cut */
    GArray *spans;                 /* of Span: all that were compared */
    GPtrArray *timelines, *routes; /* what those point into */
} Synonyms;

/* Compares whole sessions, or else sub-goals of two steps or more. Spans without a labelled
 * element are left out. */
Synonyms *synonyms_find(const Study *study, bool of_subgoals, double threshold, size_t most,
                        GError **error);
void synonyms_free(Synonyms *synonyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Synonyms, synonyms_free)
