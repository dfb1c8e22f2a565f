#include "journeys/funnel.h"

#include "journeys/durations.h"

/* Sessions that took the same steps at the same positions. */
typedef struct {
    VariantSessions sessions;
    uint32_t depth;
    uint32_t first_span; /* of `depth` in the list of spans */
} Attempt;

typedef struct {
    const Funnel *funnel;
    GArray *attempts;
    GArray *spans;
    uint32_t *members; /* room for the segment's, where a variant's must be listed afresh */
    size_t members_used;
} Attempts;

static void add_attempt(Attempts *list, VariantSessions sessions, const StepSpan *spans,
                        size_t depth)
{
    if (sessions.count == 0)
        return;
    g_array_append_vals(list->attempts, &(Attempt){sessions, (uint32_t)depth, list->spans->len}, 1);
    g_array_append_vals(list->spans, spans, (unsigned)depth);
}

/* Time is ignored at first. If that attempt is quick enough, as most are, it stands. */
static void add_variant(Attempts *list, VariantSessions sessions)
{
    PatternMatcher *matcher = list->funnel->matcher;
    StepSpan spans[MAX_FUNNEL_STEPS];
    pattern_matcher_set_variant(matcher, sessions.variant);
    size_t depth = pattern_matcher_deepest(matcher, ANY_MEMBER, spans);
    if (depth == 0)
        return;
    if (list->funnel->within_us == NO_LIMIT || spans[0].first == spans[depth - 1].last) {
        add_attempt(list, sessions, spans, depth);
        return;
    }
    const int64_t *starts = variant_times(sessions.variant, spans[0].first);
    const int64_t *ends = variant_times(sessions.variant, spans[depth - 1].last);
    uint64_t within_us = (uint64_t)list->funnel->within_us;
    uint32_t *quick = list->members + list->members_used;
    uint32_t count = 0;
    for (uint32_t i = 0; i < sessions.count; i++) {
        uint32_t member = sessions.members[i];
        if (ends[member] != NO_TIME &&
            (uint64_t)ends[member] - (uint64_t)starts[member] <= within_us) {
            quick[count++] = member;
            continue;
        }
        StepSpan own[MAX_FUNNEL_STEPS];
        add_attempt(list, (VariantSessions){sessions.variant, &sessions.members[i], 1}, own,
                    pattern_matcher_deepest(matcher, member, own));
    }
    list->members_used += count;
    add_attempt(list, (VariantSessions){sessions.variant, quick, count}, spans, depth);
}

/* Keeps one of each participant's deepest sessions. `kept` has room for all the members. */
static void keep_best_sessions(GArray *attempts, uint8_t *depths, uint32_t *kept)
{
    for (size_t i = 0; i < attempts->len; i++) {
        const Attempt *attempt = &g_array_index(attempts, Attempt, i);
        for (uint32_t k = 0; k < attempt->sessions.count; k++) {
            uint8_t *best =
                &depths[attempt->sessions.variant->participants[attempt->sessions.members[k]]];
            *best = (uint8_t)MAX(*best, attempt->depth);
        }
    }
    for (size_t i = 0; i < attempts->len; i++) {
        Attempt *attempt = &g_array_index(attempts, Attempt, i);
        VariantSessions best = {attempt->sessions.variant, kept, 0};
        for (uint32_t k = 0; attempt->depth > 0 && k < attempt->sessions.count; k++) {
            uint32_t member = attempt->sessions.members[k];
            uint8_t *depth = &depths[best.variant->participants[member]];
            if (*depth == attempt->depth) {
                kept[best.count++] = member;
                *depth = 0;
            }
        }
        kept += best.count;
        attempt->sessions = best;
    }
}

FunnelStep *funnel_count(const Funnel *funnel, const Segment *segment, Job *job)
{
    size_t step_count = pattern_matcher_pattern(funnel->matcher)->terms->len;
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(Attempt));
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(StepSpan));
    g_autofree uint32_t *members = g_new(uint32_t, 2 * segment->sessions + 1);
    Attempts list = {funnel, attempts, spans, members, 0};
    for (size_t i = 0; i < segment->variant_count && !job_cancelled(job); i++)
        add_variant(&list, segment->variants[i]);
    if (funnel->depths)
        keep_best_sessions(attempts, funnel->depths, members + segment->sessions);
    FunnelStep *steps = g_new0(FunnelStep, step_count);
    g_autoptr(Durations) durations = durations_new();
    for (size_t i = 0; i < attempts->len; i++) {
        const Attempt *attempt = &g_array_index(attempts, Attempt, i);
        for (uint32_t step = 0; step < attempt->depth; step++) {
            const StepSpan *span = &g_array_index(spans, StepSpan, attempt->first_span + step);
            steps[step].count += attempt->sessions.count;
            if (step > 0)
                durations_add(durations, step, attempt->sessions, span[-1].last, span->last);
        }
    }
    g_autofree double *medians = durations_medians(durations, step_count, job);
    for (size_t i = 0; i < step_count; i++)
        steps[i].median_ms = medians[i];
    return steps;
}
