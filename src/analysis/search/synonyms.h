/* Finds behaviour synonyms: different routes whose summaries say much the same. They come as
 * pairs, and clustered into intentions. Time is quadratic in the distinct summaries.
 *
 * Routes of named events say outright what they came to, so only those with one outcome are
 * synonyms, and each outcome is an intention. Of those that differ just in loops, the commonest
 * stands for all in the pairs. */
#pragma once

#include "analysis/search/embeddings.h"
#include "analysis/search/spans.h"

typedef struct {
    const Span *a, *b;
    double similarity;
    SynonymKind kind;
    size_t uses; /* for named events, the spans that take the rarer route; otherwise 0 */
} SynonymPair;

/* A cluster of spans that reach one goal by two or more different routes. */
typedef struct {
    char *name;
    GPtrArray *routes;               /* of Span, one for each different route, the shortest first */
    size_t uses;                     /* spans in the cluster */
    size_t participants, interfaces; /* distinct ones among those spans */
} Intention;

typedef struct {
    Spans *spans;
    GArray *pairs;      /* of SynonymPair, the best first */
    uint64_t total;     /* pairs found, before the cut to `max_pairs` */
    GArray *intentions; /* of Intention, those with the most routes first */
} Synonyms;

typedef struct {
    SearchMode mode;
    double threshold; /* the least similarity of a pair */
    size_t max_pairs;
    /* For windows, which overlap: two sessions give only their best pair, and a session gives only
     * its best span to an intention. */
    bool one_per_session;
} SynonymSearch;

double synonyms_default_threshold(SearchMode mode);

/* Takes ownership of `spans`, even on failure. The caller frees the result. */
Synonyms *synonyms_find(const Study *study, Spans *spans, SynonymSearch search, GError **error);
void synonyms_free(Synonyms *synonyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Synonyms, synonyms_free)
