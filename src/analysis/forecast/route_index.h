/* Finds the points of known traces that are most like a situation, and lets them vote on what comes
 * next (k nearest routes). Unlike a count after the last element, a vote knows which of the
 * known routes the whole history resembles. The work for a point is bounded, whatever the log's
 * size. */
#pragma once

#include "analysis/forecast/choice_counts.h"

typedef struct RouteIndex RouteIndex;

/* `traces` holds ElementTrace. A trace has a say only while its flag in `is_counted` is set, and it
 * must then be in `counts`. All four must outlive the result, which is for one thread. */
RouteIndex *route_index_new(const ElementLog *log, const GPtrArray *traces, const bool *is_counted,
                            const ChoiceCounts *counts);
void route_index_free(RouteIndex *routes);

/* Adds candidates to a situation without a page: the elements that came soon after its last ones,
 * and those of a sample of the interface's steps without a page. */
void route_index_propose(const RouteIndex *routes, Situation *situation);

/* The first four are shares of the neighbours, weighted by similarity, that used a candidate: */
typedef struct {
    float next;    /* in their next step */
    float soon;    /* in their next few steps, the earlier the better */
    float earlier; /* before the point */
    float last;    /* in their last step */
    float best;    /* the similarity of the nearest that used it next */
    float nearest; /* the similarity of the nearest of all */
} Votes;

/* Fills in one for each candidate. */
void route_index_vote(RouteIndex *routes, const Situation *situation, Votes *votes);
