#include "analysis/journeys/matches.h"

static int compare_sessions(const void *a, const void *b)
{
    return ORDER(((const MatchedSession *)a)->session, ((const MatchedSession *)b)->session);
}

static size_t count_participants(const ActionLog *log, const GArray *runs)
{
    enum { BITS = 64 };
    g_autofree uint64_t *seen = g_new0(uint64_t, log->participant_count / BITS + 1);
    for (size_t i = 0; i < runs->len; i++) {
        const MatchRun *run = &g_array_index(runs, MatchRun, i);
        for (uint32_t k = 0; run->match.found && k < run->sessions.count; k++) {
            uint32_t participant = run->sessions.variant->participants[run->sessions.members[k]];
            seen[participant / BITS] |= (uint64_t)1 << participant % BITS;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i <= log->participant_count / BITS; i++)
        count += (size_t)__builtin_popcountll(seen[i]);
    return count;
}

/* Returns the id above which no session can be among the first `limit`. */
static int64_t keep_first(GArray *listed, size_t limit)
{
    g_array_sort(listed, compare_sessions);
    if (listed->len < limit)
        return INT64_MAX;
    g_array_set_size(listed, (unsigned)limit);
    return limit ? g_array_index(listed, MatchedSession, limit - 1).session : 0;
}

Matches matches_find(PatternMatcher *matcher, const Segment *segment, size_t limit, const Job *job)
{
    g_autoptr(GArray) runs = pattern_matcher_run(matcher, segment, job);
    Matches matches = {0, count_participants(segment->log, runs),
                       g_array_new(false, false, sizeof(MatchedSession))};
    int64_t highest = INT64_MAX;
    for (size_t i = 0; i < runs->len; i++) {
        const MatchRun *run = &g_array_index(runs, MatchRun, i);
        const Variant *variant = run->sessions.variant;
        matches.sessions += run->match.found ? run->sessions.count : 0;
        for (uint32_t k = 0; run->match.found && k < run->sessions.count; k++) {
            uint32_t member = run->sessions.members[k];
            if (variant->session_ids[member] > highest)
                break;
            MatchedSession listed = {variant->session_ids[member],
                                     variant_event_number(variant, member, run->match.first),
                                     variant_event_number(variant, member, run->match.last)};
            if (g_array_append_val(matches.listed, listed)->len / 2 > limit)
                highest = keep_first(matches.listed, limit);
        }
    }
    keep_first(matches.listed, limit);
    return matches;
}

void matches_clear(Matches *matches)
{
    g_array_unref(matches->listed);
}
