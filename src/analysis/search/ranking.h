/* Scores every session against a query: BM25 over its words, the cosine of its summary or of its
 * best sub-goal, or the two together. */
#pragma once

#include "analysis/search/embeddings.h"

typedef struct {
    const char *text;
    SearchMode mode;
    bool in_intentions;      /* search the stated intentions; nothing else here reads them */
    const Session *excluded; /* gets no score; may be NULL */
} SearchQuery;

typedef struct {
    const Session *session;
    float score, words, meaning;    /* the last two are NaN where unused */
    uint32_t first_step, last_step; /* of a sub-goal that is nearer than the whole, or 0 */
    uint32_t steps;                 /* of its route */
    bool route_is_subgoal; /* the route is that sub-goal, since the session is too long to have one
                              goal */
} SearchHit;

/* An array of SearchHit, in no order, for the sessions that have one of the words or are at all
 * near in meaning. The caller frees it. */
GArray *search_sessions(const Study *study, const SearchQuery *search, GError **error);

/* The better first. */
int search_hit_compare(const void *a, const void *b);
/* The best `most` of the matches, in order, as an array that the caller frees. */
GArray *search_hits_top(const GArray *matches, size_t most);
/* Those near enough to the best to count as having done what was asked, in no order. */
GArray *search_hits_relevant(const GArray *matches);
/* The share of the best score that those reach. */
double search_relevance_cutoff(const SearchHit *any);
