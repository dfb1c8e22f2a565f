/* The sessions that fit a pattern: how many, and the first of them by name. */
#pragma once

#include "analysis/journeys/journeys.h"

typedef struct {
    int64_t session;
    uint32_t first_step, last_step; /* of its first match in its timeline; 0 if that has no event */
} MatchedSession;

typedef struct {
    size_t sessions, participants;
    GArray *listed; /* of MatchedSession, in order of id */
} Matches;

/* Lists at most `limit`. The result is incomplete if the job is cancelled. The caller clears it. */
Matches matches_find(PatternMatcher *matcher, const Segment *segment, size_t limit, const Job *job);
void matches_clear(Matches *matches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matches, matches_clear)
