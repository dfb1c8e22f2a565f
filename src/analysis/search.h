/* Finds sessions by the words of their summaries, sub-goals and actions, ranked by BM25. */
#pragma once

#include "analysis/study.h"

typedef struct {
    const Session *session;
    double score;
    char *matched;                  /* the words that matched, as the session has them */
    char *why;                      /* the passages that hold them, with each match «marked» */
    uint64_t first_step, last_step; /* of the sub-goal that matches best, or 0 */
} Hit;

/* An array of at most `most` Hits, the best first, which the caller frees. `in_intentions`
 * searches the stated intentions instead; nothing else here reads them. */
GArray *search_sessions(const Study *study, const char *text, bool in_intentions, size_t most,
                        GError **error);
