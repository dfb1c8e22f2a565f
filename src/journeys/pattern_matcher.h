/* Runs a pattern on the sessions of an action log, by dynamic programming: for each step of a chain
 * and each position, it keeps the latest start of any partial match that ends there. A session thus
 * costs O(its length × the pattern's steps), whatever either holds.
 *
 * One thread at a time uses a matcher. */
#pragma once

#include "journeys/segment.h"
#include "journeys/term_binding.h"
#include "util/job.h"

typedef struct PatternMatcher PatternMatcher;

/* A session's first match: the one that ends earliest, and of those the one that starts latest. */
typedef struct {
    bool found;
    uint32_t first, last; /* positions; 0 if the pattern asks for no event, as "!X" does */
} Match;

/* `within_us` bounds the time from a match's first event to its last, or is NO_LIMIT. The pattern
 * and the log must outlive the matcher. Fails as term_bind() does, and if a log without times is
 * asked about time. */
PatternMatcher *pattern_matcher_new(const SequencePattern *pattern, const ActionLog *log,
                                    int64_t within_us, GError **error);
void pattern_matcher_free(PatternMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PatternMatcher, pattern_matcher_free)

const SequencePattern *pattern_matcher_pattern(const PatternMatcher *matcher);
const BoundTerm *pattern_matcher_term(const PatternMatcher *matcher, int term);

/* Sessions that have the same match. */
typedef struct {
    VariantSessions sessions;
    Match match;
} MatchRun;

/* An array of MatchRun that covers the segment, and that the caller frees. It is incomplete if the
 * job is cancelled. */
GArray *pattern_matcher_run(PatternMatcher *matcher, const Segment *segment, const Job *job);

/* The rest is for a pattern that is one chain of plain steps, as a funnel's is. */

#define ANY_MEMBER UINT32_MAX

void pattern_matcher_set_variant(PatternMatcher *matcher, const Variant *variant);
/* The most of the chain's first steps that fit this member of the variant; with ANY_MEMBER, the
 * most that fit if time is no object. Sets that many `spans` to their first match. */
size_t pattern_matcher_deepest(PatternMatcher *matcher, uint32_t member, StepSpan *spans);
