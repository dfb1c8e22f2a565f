/* The points of traces at which the next element is forecast, each with its ranked candidates.
 * Those are the page's own if the log has them, and otherwise what other sessions used on the
 * interface. The element that did come next is never added. */
#pragma once

#include "analysis/study.h"
#include "prediction/elements.h"

#define NO_CANDIDATE SIZE_MAX

enum { LEAST_PAST = 5, MOST_CANDIDATES = 50 };

typedef struct {
    const Session *session;
    const Timeline *whole;
    Timeline past;      /* its start, with borrowed events */
    const Event *next;  /* NULL after the last action */
    GArray *candidates; /* of Candidate, the likeliest first */
    size_t truth;       /* the place of the next element among them, or NO_CANDIDATE */
    bool was_known;     /* it was among those that were ranked, however low */
    bool baseline_is_right;
    Operation baseline_operation;
    char *summary; /* of the past, once choices_summarise() has run */
} Crossing;

typedef struct {
    GArray *all; /* of Crossing */
    GPtrArray *timelines;
    GStringChunk *strings;
} Crossroads;

typedef struct {
    const Selection *known; /* the sessions to learn from; each point leaves its own out */
    size_t candidates;      /* how many to keep */
    uint64_t step; /* if not 0, the one point after this step; otherwise each with LEAST_PAST before
                      it */
} Surveying;

Crossroads *crossroads_read(const Study *study, Surveying how, GError **error);
void crossroads_free(Crossroads *crossroads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crossroads, crossroads_free)
