/* Weights the symbols of documents, be they windows of activities or the words of summaries:
 * (1 + log count) times the smoothed inverse document frequency, scaled to length one. */
#pragma once

#include "data/sequences.h"
#include "ml/sparse.h"

enum { TFIDF_MAX_BLOCKS = 16 };

/* How many documents have each of `symbol_count` symbols. The caller frees it. */
size_t *document_frequencies(const Sequences *documents, size_t symbol_count);
/* The inverse document frequency of each; 0 for one that no document has. The caller frees it. */
double *tfidf_fit(const Sequences *documents, size_t symbol_count);
/* A row for each document. If `blocks` is not NULL it has each symbol's block, and each block is
 * scaled by itself. The caller frees the result. */
SparseMatrix *tfidf_transform(const Sequences *documents, const double *idf, const uint8_t *blocks,
                              size_t symbol_count);
