/* An all-pairs similarity join over texts, followed by star clustering. Similarity is the cosine
 * of TF-IDF vectors, that of sentence embeddings, or the mean of the two. Time is quadratic in the
 * texts, but they are compared a block at a time, so memory is linear. */
#pragma once

#include "llm/vector_index.h"
#include "util/job.h"
#include "util/string_table.h"

typedef struct {
    const StringTable *texts;
    bool by_words;
    const VectorElement *vectors; /* `row_count` embeddings of `width` elements, or NULL */
    const uint32_t *rows;         /* each text's row in `vectors`; at most the text's own index */
    size_t row_count, width;
    double threshold;
    /* Receives each pair of texts a <= b that reaches the threshold, a text with itself included.
     */
    void (*visit)(uint32_t a, uint32_t b, double similarity, void *data);
    void *data;
    const uint32_t *uses; /* how often each text occurs */
} SimilarityJoin;

/* A text's cluster, and its similarity with the centre. */
typedef struct {
    uint32_t centre; /* the index of the cluster's central text */
    float similarity;
} ClusterMembership;

/* Visits the pairs, and returns a ClusterMembership for each text, which the caller frees. Every
 * member of a cluster reaches the threshold with its centre, so a chain of small differences never
 * joins unrelated texts. */
ClusterMembership *similarity_join(const SimilarityJoin *join, Job *job, GError **error);
