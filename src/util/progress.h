/* How a piece of work says what fraction of it is done, without knowing what share of a job's stage
 * it is. A zeroed Progress tells nobody. */
#pragma once

#include "util/job.h"

/* The units of a job's stage that one piece of work accounts for. One thread at a time reports. */
typedef struct {
    Job *job;
    uint64_t units;
    uint64_t reported; /* how many of them the job has been advanced by */
} StageShare;

/* Begins a stage that is one piece of work, and returns all of it. */
static inline StageShare progress_begin_stage(Job *job, const char *name)
{
    StageShare all = {job, .units = 1000000};
    job_begin_stage(job, all.units, "%s", name);
    return all;
}

typedef struct {
    StageShare *share;
    double start, length; /* the part of the share that this piece is, as fractions */
} Progress;

static inline Progress progress_of(StageShare *share)
{
    return (Progress){share, 0, 1};
}

/* The part of a piece from one fraction of it to another. */
static inline Progress progress_part(Progress whole, double from, double to)
{
    return (Progress){whole.share, whole.start + from * whole.length, (to - from) * whole.length};
}

/* A fraction outside 0 to 1 counts as the nearer end, and NaN as 0. The bar never moves back. */
static inline void progress_report(Progress progress, double fraction)
{
    StageShare *share = progress.share;
    if (!share)
        return;
    double done = progress.start + (fraction > 0 ? MIN(fraction, 1) : 0) * progress.length;
    uint64_t reached = MAX((uint64_t)(done * (double)share->units), share->reported);
    job_advance(share->job, reached - share->reported);
    share->reported = reached;
}
