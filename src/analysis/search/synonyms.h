/* Different routes whose summaries say much the same: as pairs, and grouped into intentions. */
#pragma once

#include "analysis/search/embeddings.h"
#include "analysis/search/spans.h"

typedef struct {
    const Span *a, *b;
    double similarity;
    SynonymKind kind;
} SynonymPair;

typedef struct {
    char *name;
    GPtrArray *routes; /* of Span, one for each different route, the shortest first; two or more */
    size_t uses, participants, interfaces;
} Intention;

typedef struct {
    Spans *spans;
    GArray *pairs;      /* of SynonymPair, the most similar first */
    uint64_t total;     /* before the cut */
    GArray *intentions; /* of Intention, those with the most routes first */
} Synonyms;

/* Takes the spans, and keeps `most` pairs. Windows overlap, so with `once_a_session` two sessions
 * give only their best pair, and a session only its best span to an intention. */
typedef struct {
    SearchMode mode;
    double threshold;
    size_t max_pairs;
    bool one_per_session;
} SynonymSearch;

Synonyms *synonyms_find(const Study *study, Spans *spans, SynonymSearch search, GError **error);
void synonyms_free(Synonyms *synonyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Synonyms, synonyms_free)
