/* Tf-idf weights of the symbols in documents, such as the activities of windows or the words of
 * summaries: (1 + log count) times the smoothed inverse document frequency, scaled to unit length.
 * Call tfidf_fit() on the training documents, then tfidf_transform() on any. */
#pragma once

#include "data/sequences.h"
#include "ml/sparse.h"

enum { TFIDF_MAX_BLOCKS = 16 };

/* How many documents have each of `symbol_count` symbols. The caller frees it. */
size_t *document_frequencies(const Sequences *documents, size_t symbol_count);
/* Each symbol's inverse document frequency; 0 if no document has it. The caller frees the array. */
double *tfidf_fit(const Sequences *documents, size_t symbol_count);
/* A row for each document. If `blocks` is not NULL it gives each symbol's block, below
 * TFIDF_MAX_BLOCKS, and each block is scaled by itself. The caller frees the result. */
SparseMatrix *tfidf_transform(const Sequences *documents, const double *idf, const uint8_t *blocks,
                              size_t symbol_count);
