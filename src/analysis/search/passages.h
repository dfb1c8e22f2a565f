/* Dense retrieval over passages: a study's summaries and sub-goals, or its stated intentions. A
 * session scores as its best passage does. A tuned encoder has also learnt to read routes, so with
 * one, a summary's cosine is averaged with that of its session's route. An index is valid until the
 * summaries change. */
#pragma once

#include "analysis/search/embeddings.h"

typedef struct PassageIndex PassageIndex;

/* The sessions must have summaries. Embeds the passages that are not cached yet. The caller frees
 * the index. */
PassageIndex *passages_read(const Study *study, SentenceEncoder *encoder, bool of_intentions,
                            GError **error);
void passages_free(PassageIndex *passages);

/* A session's passage that is nearest to the query; among equals, the one with the most steps. */
typedef struct {
    float similarity; /* the cosine, less a sub-goal's penalty; NaN if there is no passage */
    uint32_t first_step, last_step, steps; /* of a sub-goal, or 0 */
} NearestPassage;

/* `vector` is the embedding of the query. Writes one entry of `nearest` for each session of the
 * study. */
bool passages_compare(PassageIndex *passages, const float *vector, NearestPassage *nearest,
                      GError **error);
