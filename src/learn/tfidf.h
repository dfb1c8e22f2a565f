/* Weights the symbols of documents, be they windows of activities or the words of summaries:
 * (1 + log count) times the smoothed inverse document frequency, scaled to length one. */
#pragma once

#include "learn/sparse.h"
#include "lexicon/sequences.h"

/* The inverse document frequency of each of `symbol_count` symbols; 0 for one that no document
 * has. The caller frees it. */
double *tfidf_fit(const Sequences *documents, size_t symbol_count);
/* A row for each document. The caller frees it. */
Sparse *tfidf_weigh(const Sequences *documents, const double *idf, size_t symbol_count);
