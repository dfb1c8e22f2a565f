/* The vectors of a study's summaries and sub-goals, or of its stated intentions. They are good
 * until the summaries change. */
#pragma once

#include "analysis/search/embeddings.h"

typedef struct PassageIndex PassageIndex;

/* The sessions must have their summaries. */
PassageIndex *passages_read(const Study *study, SentenceEncoder *encoder, bool of_intentions,
                            GError **error);
void passages_free(PassageIndex *passages);

/* A session's nearest passage; among equals, the longest. */
typedef struct {
    float
        similarity; /* its cosine, less a sub-goal's handicap; NaN if the session has no passage */
    uint32_t first_step, last_step, steps; /* of a sub-goal, or 0 */
} NearestPassage;

/* Fills in one for each session of the study. */
bool passages_compare(PassageIndex *passages, const float *vector, NearestPassage *nearest,
                      GError **error);
