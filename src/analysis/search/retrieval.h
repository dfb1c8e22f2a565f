/* Evaluates search as known-item retrieval: each query has one right answer, its own session. */
#pragma once

#include "analysis/summaries/scoring.h"

typedef struct {
    double recall_at_1, recall_at_5, recall_at_10;
    double mrr; /* the mean reciprocal rank; a session that is not found counts as 0 */
} RetrievalScores;

/* Runs one search of the study for each of `queries` (of ReferenceText; at least one). */
bool retrieval_evaluate(const Study *study, const GArray *queries, SearchMode mode,
                        RetrievalScores *scores, GError **error);

/* Drops the queries (of ReferenceText) for sessions that the encoder's adapter was tuned on, and
 * returns how many sessions those were. `encoder` may be NULL. */
size_t retrieval_drop_trained(const Study *study, GArray *queries, const SentenceEncoder *encoder);
/* Keeps a uniform random sample of at most `count` of the queries. */
void retrieval_sample(GArray *queries, size_t count, uint64_t seed);
