/* Funnels: how many sessions get how far through some steps. Each occurrence of the first step
 * opens an attempt, and a session's deepest attempt counts. Its times are those of the first match
 * of the steps that it reached. */
#pragma once

#include "journeys/pattern_matcher.h"

typedef struct {
    size_t count;     /* that got at least this far */
    double median_ms; /* from the step before; NaN for the first */
} FunnelStep;

typedef struct {
    PatternMatcher *matcher; /* of the steps as one chain, with the limit below */
    int64_t within_us;
    /* NULL to count sessions. To count people by their best session: a byte for each participant of
     * the log, all 0, which are left so. */
    uint8_t *depths;
} Funnel;

enum { MAX_FUNNEL_STEPS = 100 };

/* One FunnelStep for each step, in an array that the caller frees. It is incomplete if the job is
 * cancelled. */
FunnelStep *funnel_count(const Funnel *funnel, const Segment *segment, Job *job);
