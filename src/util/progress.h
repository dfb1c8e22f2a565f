/* How a piece of work says what fraction of it is done, without knowing what share of a job's stage
 * it is. A zeroed Progress tells nobody. */
#pragma once

typedef struct {
    void (*report)(double fraction, void *data); /* of the whole work */
    void *data;
    double start, share; /* the part of the whole that this piece is */
} Progress;

static inline Progress progress_new(void (*report)(double fraction, void *data), void *data)
{
    return (Progress){report, data, 0, 1};
}

/* The part of a piece from one fraction of it to another. */
static inline Progress progress_part(Progress whole, double from, double to)
{
    return (Progress){whole.report, whole.data, whole.start + from * whole.share,
                      (to - from) * whole.share};
}

/* A fraction outside 0 to 1 counts as the nearer end, and NaN as 0. It may be lower than the last.
 */
static inline void progress_report(Progress progress, double fraction)
{
    double done = fraction > 0 ? fraction : 0;
    if (progress.report)
        progress.report(progress.start + (done < 1 ? done : 1) * progress.share, progress.data);
}
