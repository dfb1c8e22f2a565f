/* Exact medians of the times between steps, over millions of sessions. A sample brackets the
 * median, as in Floyd and Rivest's selection, so one pass finds it and few times are copied. */
#pragma once

#include "journeys/segment.h"
#include "util/job.h"

/* Several collections of times, each known by a number. */
typedef struct Durations Durations;

Durations *durations_new(void);
void durations_free(Durations *durations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Durations, durations_free)

/* Adds to a collection the time from one position to another in each of the sessions, whose list of
 * members must last. A session without those times adds nothing. */
void durations_add(Durations *durations, uint32_t collection, VariantSessions sessions,
                   uint32_t from, uint32_t to);
/* The median in milliseconds of each of the first `count` collections; NaN for an empty one, and
 * perhaps for any once the job is cancelled. The caller frees the array. */
double *durations_medians(const Durations *durations, size_t count, Job *job);
