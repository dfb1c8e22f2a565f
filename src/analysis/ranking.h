/* Scores every session against a query: BM25 over its words, the cosine of its summary or of its
 * best sub-goal, or the two together. */
#pragma once

#include "analysis/embeddings.h"

typedef struct {
    const char *text;
    Matching matching;
    bool in_intentions;      /* search the stated intentions; nothing else here reads them */
    const Session *excepted; /* gets no score; may be NULL */
} Question;

typedef struct {
    const Session *session;
    float score, words, meaning;    /* the last two are NaN where unused */
    uint32_t first_step, last_step; /* of a sub-goal that is nearer than the whole, or 0 */
    uint32_t steps;                 /* of its route */
    bool in_part; /* the route is that sub-goal, since the session is too long to have one goal */
} Match;

/* An array of Match, in no order, for the sessions that have one of the words or are at all near in
 * meaning. The caller frees it. */
GArray *ranking_match(const Study *study, const Question *question, GError **error);

/* The better first. */
int match_compare(const void *a, const void *b);
/* The best `most` of the matches, in order, as an array that the caller frees. */
GArray *matches_best(const GArray *matches, size_t most);
/* Those near enough to the best to count as having done what was asked, in no order. */
GArray *matches_doing(const GArray *matches);
/* The share of the best score that those reach. */
double matches_doing_share(const Match *any);
