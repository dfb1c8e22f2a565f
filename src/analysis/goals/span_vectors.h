/* A vector for each text of some spans, such that the dot product of two is their similarity: the
 * cosine of their sentence embeddings, that of their weighted words, or a mix of the two. Named
 * events are compared by their words alone. */
#pragma once

#include "analysis/search/embeddings.h"
#include "analysis/search/spans.h"
#include "ml/dense.h"

/* For each text, how many spans of UI actions have it; 0 for named events. The caller frees the
 * array. */
uint32_t *span_text_uses(const Spans *spans);

/* Sets `vectors` to a row for each text, which the caller clears. */
bool span_vectors(const Study *study, const Spans *spans, SearchMode mode, DenseMatrix *vectors,
                  GError **error);

/* Writes a stored embedding as a unit vector. */
void embedding_to_floats(const VectorElement *embedding, size_t width, float *vector);
/* Takes `part` of their mean away from the first `width` columns of the rows that have uses, and
 * scales those to unit length. The mean counts each row by its uses, and `prior` more rows of
 * zeros. */
void vectors_centre(DenseMatrix vectors, size_t width, const uint32_t *uses, double part,
                    double prior);
