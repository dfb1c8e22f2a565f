/* Finds behaviour synonyms: different routes to one goal. They come as pairs, and as intentions,
 * which are whole groups. Pairs are sought only within a group, and within a large group only among
 * its commonest routes, so time is linear in the spans.
 *
 * Routes of named events say outright what they came to, so those with one outcome are a group. Of
 * those that differ just in loops, the commonest stands for all in the pairs. */
#pragma once

#include "analysis/goals/span_groups.h"

typedef struct {
    const Span *a, *b;
    double similarity;
    SynonymKind kind;
    size_t uses; /* for named events, the spans that take the rarer route; otherwise 0 */
} SynonymPair;

/* A group of spans that reach one goal by two or more different routes. */
typedef struct {
    char *name;
    GPtrArray *routes;               /* of Span, one for each different route, the shortest first */
    size_t uses;                     /* spans in the group */
    size_t participants, interfaces; /* distinct ones among those spans */
} Intention;

typedef struct {
    GArray *pairs;      /* of SynonymPair, the best first */
    bool has_more;      /* some pairs are not listed */
    GArray *intentions; /* of Intention, those with the most routes first */
} Synonyms;

typedef struct {
    const SpanGroups *groups; /* the spans and their vectors */
    /* Each span's goal, and the goals' names. Both NULL to take the groups, and name them here. */
    const uint32_t *goal_of;
    const StringTable *goal_names;
    double least_similarity; /* of a pair; NaN for any */
    size_t max_pairs;
    /* For windows, which overlap: two sessions give only their best pair, and a session gives only
     * its most typical span to an intention. */
    bool one_per_session;
} SynonymSearch;

/* The group in which a span's synonyms are: its `goal`, or for named events a number for their
 * outcome, from `goal_count` up. */
static inline uint32_t synonym_group(const Span *span, uint32_t goal, size_t goal_count)
{
    return span_is_story(span) ? (uint32_t)goal_count + span->outcome : goal;
}

/* Among the spans of the study's sessions. The result borrows the spans. The caller frees it. */
Synonyms *synonyms_find(const Study *study, SynonymSearch search, GError **error);
void synonyms_free(Synonyms *synonyms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Synonyms, synonyms_free)
