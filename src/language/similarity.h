/* Which summaries say much the same: the cosine of their weighted word stems. Only texts that
 * share a word are compared, and only the best pairs are held. */
#pragma once

#include "base/job.h"

typedef struct {
    uint32_t a, b; /* indices of the texts; a < b */
    double similarity;
} SimilarPair;

typedef struct {
    const char *const *texts;
    size_t count;
    double threshold;
    size_t most;                                      /* pairs to return */
    bool (*may_pair)(size_t a, size_t b, void *data); /* asked of those over the threshold */
    void *data;
} SimilaritySearch;

/* An array of SimilarPair, the most similar first, that the caller frees; `total` receives how
 * many there were before the cut. NULL if the job is cancelled. */
GArray *similar_pairs(const SimilaritySearch *search, uint64_t *total, Job *job, GError **error);
