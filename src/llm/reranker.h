/* A cross-encoder: a BERT that reads a query and a document together, and says how well the
 * document answers it. That is slower than comparing embeddings and more exact, so it suits a
 * search's first few hits. It runs on the CPU. One thread at a time may use it. */
#pragma once

#include "hub/cache.h"

#define DEFAULT_RERANKER "cross-encoder/ms-marco-MiniLM-L6-v2"

typedef struct Reranker Reranker;

/* The folder of DEFAULT_RERANKER, as from hub_model_folder(). */
char *reranker_fetch(FetchPolicy policy, Job *job, GError **error);
Reranker *reranker_open(const char *folder, const Job *job, GError **error);
void reranker_free(Reranker *reranker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reranker, reranker_free)

/* Writes a logit for each document, from about -12 for an unrelated one to 10. Long texts are cut.
 */
void reranker_score(Reranker *reranker, const char *query, const char *const *documents,
                    size_t count, float *logits);
