/* Why a session matched a query. */
#pragma once

#include "analysis/search/ranking.h"

typedef struct {
    char *matched; /* the words that matched, as the session has them */
    char *why;     /* the passages that hold them, each «marked», or the one nearest in meaning */
    uint64_t first_step, last_step; /* of the sub-goal that matches best, or 0 */
    bool secret;                    /* the words come from an address or a long number */
} MatchExplanation;

MatchExplanation explain_match(const Study *study, const SearchQuery *search,
                               const SearchHit *match);
void explanation_clear(MatchExplanation *reason);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MatchExplanation, explanation_clear)
