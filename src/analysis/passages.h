/* The vectors of a study's summaries and sub-goals, or of its stated intentions. They are good
 * until the summaries change. */
#pragma once

#include "analysis/embeddings.h"

typedef struct Passages Passages;

/* The sessions must have their summaries. */
Passages *passages_read(const Study *study, Encoder *encoder, bool of_intentions, GError **error);
void passages_free(Passages *passages);

/* A session's nearest passage; among equals, the longest. */
typedef struct {
    float nearness; /* its cosine, less a sub-goal's handicap; NaN if the session has no passage */
    uint32_t first_step, last_step, steps; /* of a sub-goal, or 0 */
} Nearest;

/* Fills in one for each session of the study. */
bool passages_compare(Passages *passages, const float *vector, Nearest *nearest, GError **error);
