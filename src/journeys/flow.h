/* The directly-follows graph: which action comes next after which. */
#pragma once

#include "journeys/segment.h"
#include "journeys/term_binding.h"
#include "util/job.h"

typedef struct {
    uint32_t from, to; /* actions; NO_ACTION at a session's start or end */
    size_t count;      /* of occurrences */
    size_t sessions;
    size_t exits;        /* the occurrences of all the graph's edges that have this `from` */
    double median_ms;    /* NaN at a start or an end */
    bool enters, leaves; /* the step that was asked about */
} FlowEdge;

/* An array of FlowEdge, the commonest first, that the caller frees. With a `step`, just the edges
 * that enter or leave one of its occurrences. It is incomplete if the job is cancelled. */
GArray *flow_count(const Segment *segment, const BoundTerm *step, Job *job);
