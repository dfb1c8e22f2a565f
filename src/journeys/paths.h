/* The distinct routes that sessions take: their whole lists of actions with repeats kept, which
 * process mining calls variants, or the part of each between two steps. */
#pragma once

#include "journeys/segment.h"
#include "journeys/term_binding.h"
#include "util/job.h"

typedef struct {
    size_t number; /* its sequence in `actions` */
    size_t sessions;
    double median_ms; /* from its first action to its last */
} Path;

typedef struct {
    GArray *paths;      /* of Path: the commonest first, and then the shortest */
    Sequences *actions; /* indices into the log's */
    size_t sessions;    /* that have a route */
} Paths;

/* A route starts at the first occurrence of `from`, and ends at the first of `to` after that.
 * Either may be NULL, for the session's start or end. The result is incomplete if the job is
 * cancelled. The caller clears it. */
Paths paths_count(const Segment *segment, const BoundTerm *from, const BoundTerm *to, Job *job);
void paths_clear(Paths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Paths, paths_clear)
