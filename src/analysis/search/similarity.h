/* Which texts say much the same, by the cosine of their weighted word stems, that of their vectors,
 * or the mean of the two. Texts are compared a block at a time, so all pairs are never held. */
#pragma once

#include "llm/vector_index.h"
#include "util/job.h"
#include "util/string_table.h"

typedef struct {
    const StringTable *texts;
    bool by_words;
    const VectorElement *vectors; /* or NULL */
    const uint32_t *rows;         /* each text's, among those; never more than its own number */
    size_t row_count, width;
    double threshold;
    /* Told of each pair that reaches the threshold, a <= b, and so of most texts with themselves.
     */
    void (*visit)(uint32_t a, uint32_t b, double similarity, void *data);
    void *data;
    const uint32_t *uses; /* how often each text occurs */
} SimilarityJoin;

/* A text's place in a group, all of whose members reach the threshold with its centre. */
typedef struct {
    uint32_t centre; /* a text */
    float similarity;
} ClusterMembership;

/* Visits the pairs, and returns a ClusterMembership for each text, which the caller frees. The text
 * with the most neighbours is the first centre and takes them all; and so on with those that are
 * left. So a chain of small differences never joins texts that have nothing in common. */
ClusterMembership *similarity_join(const SimilarityJoin *join, Job *job, GError **error);
