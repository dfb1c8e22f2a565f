/* Why a session matched a query. */
#pragma once

#include "analysis/ranking.h"

typedef struct {
    char *matched; /* the words that matched, as the session has them */
    char *why;     /* the passages that hold them, each «marked», or the one nearest in meaning */
    uint64_t first_step, last_step; /* of the sub-goal that matches best, or 0 */
    bool secret;                    /* the words come from an address or a long number */
} Reason;

Reason reason_for(const Study *study, const Question *question, const Match *match);
void reason_clear(Reason *reason);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reason, reason_clear)
