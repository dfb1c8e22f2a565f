/* Explains why a session matched a query, by quoting the passages that matched. */
#pragma once

#include "analysis/search/ranking.h"

typedef struct {
    char *matched; /* the matched words, as the session spells them; may be NULL */
    char *why;     /* passages with each match «marked», or "≈" and the nearest in meaning */
    uint64_t first_step, last_step; /* of the sub-goal that matches best, or 0 */
    bool secret;                    /* the words come from an e-mail address or a long number */
} MatchExplanation;

/* Costs a few statements, so call it only for the hits that are shown. Clear the result. */
MatchExplanation explain_match(const Study *study, const SearchQuery *search, const SearchHit *hit);
void explanation_clear(MatchExplanation *explanation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MatchExplanation, explanation_clear)
