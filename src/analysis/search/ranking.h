/* Scores every session against a query: by BM25 over its words, by the cosine of its summary or
 * best sub-goal, or by a hybrid of the two. The first search builds indexes, which stay in the
 * object cache; later ones take time linear in the sessions. */
#pragma once

#include "analysis/search/embeddings.h"
#include "text/words.h"

typedef struct {
    const char *text;
    SearchMode mode;
    bool in_intentions;      /* search the stated intentions, and not what was done */
    const Session *excluded; /* never a hit; may be NULL */
} SearchQuery;

typedef struct {
    const Session *session;
    float score;
    float words, meaning;           /* the BM25 score and the cosine; NaN where unused */
    uint32_t first_step, last_step; /* of a sub-goal that is nearer than the summary, or 0 */
} SearchHit;

/* An unordered array of SearchHit, for the sessions that have one of the words or are at all near
 * in meaning. The caller frees it. */
GArray *search_sessions(const Study *study, const SearchQuery *search, GError **error);

/* Orders SearchHit by descending score, and then by session. */
int search_hit_compare(const void *a, const void *b);
/* The best `limit` hits, in order, as an array that the caller frees. */
GArray *search_hits_top(const GArray *hits, size_t limit);

/* Query by example: a text that describes the session, or its steps `first_step` to `last_step` if
 * `first_step` is not 0. The caller frees it. */
char *search_text_like(const Study *study, const Session *session, uint64_t first_step,
                       uint64_t last_step, GError **error);
