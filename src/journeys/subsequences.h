/* Frequent subsequences: lists of actions that many sessions hold in order, with anything between.
 * They are mined by PrefixSpan (Pei et al. 2001), over variants that weigh as much as their
 * sessions. */
#pragma once

#include "journeys/segment.h"
#include "util/job.h"

enum { MAX_SUBSEQUENCE_LENGTH = 100 };

typedef struct {
    size_t min_sessions; /* at least 1 */
    size_t min_length;
    size_t limit; /* only so many of the commonest are wanted, which prunes the search */
} SubsequenceQuery;

typedef struct {
    size_t sessions;
    size_t length;
    uint32_t actions[]; /* indices into the log's */
} Subsequence;

/* An array of Subsequence that the caller frees: the commonest first, and then the shortest. It is
 * incomplete if the job is cancelled. */
GPtrArray *subsequences_mine(const Segment *segment, SubsequenceQuery query, Job *job);
