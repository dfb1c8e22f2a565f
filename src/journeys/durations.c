#include "journeys/durations.h"

#include <gsl/gsl_statistics_double.h>

/* The margin is four standard deviations of the median's rank in the sample. */
enum { SAMPLE = 4096, MARGIN = 128, MIN_TO_SAMPLE = 8 * SAMPLE, MIN_FOR_THREADS = 200000 };

typedef struct {
    const int64_t *from, *to; /* by member */
    const uint32_t *members;
    uint32_t count;
    uint32_t earlier; /* the collection's run before this one, plus one; or 0 */
} Run;

typedef struct {
    uint32_t latest; /* its last run, plus one; or 0 */
    size_t count;    /* of sessions */
} Collection;

struct Durations {
    GArray *runs, *collections;
    size_t count; /* of sessions, in all the collections */
};

Durations *durations_new(void)
{
    Durations *durations = g_new(Durations, 1);
    *durations = (Durations){g_array_new(false, false, sizeof(Run)),
                             g_array_new(false, true, sizeof(Collection)), 0};
    return durations;
}

void durations_free(Durations *durations)
{
    g_array_unref(durations->runs);
    g_array_unref(durations->collections);
    g_free(durations);
}

void durations_add(Durations *durations, uint32_t collection, VariantSessions sessions,
                   uint32_t from, uint32_t to)
{
    if (sessions.count == 1 && variant_times(sessions.variant, to)[*sessions.members] == NO_TIME)
        return;
    if (collection >= durations->collections->len)
        g_array_set_size(durations->collections, collection + 1);
    Collection *own = &g_array_index(durations->collections, Collection, collection);
    Run run = {variant_times(sessions.variant, from), variant_times(sessions.variant, to),
               sessions.members, sessions.count, own->latest};
    own->latest = g_array_append_val(durations->runs, run)->len;
    own->count += sessions.count;
    durations->count += sessions.count;
}

static const Run *run_numbered(const Durations *durations, uint32_t number)
{
    return number ? &g_array_index(durations->runs, Run, number - 1) : NULL;
}

/* Events without a time come last in a session, so `from` has one wherever `to` has. */
static inline uint64_t duration_of(const Run *run, uint32_t member)
{
    return run->to[member] == NO_TIME ? UINT64_MAX
                                      : (uint64_t)run->to[member] - (uint64_t)run->from[member];
}

/* Both ends are included. */
typedef struct {
    uint64_t low, high;
} Bracket;

#define ALL_DURATIONS ((Bracket){0, INT64_MAX})

static Bracket bracket_by_sample(const Durations *durations, Collection collection)
{
    double sample[SAMPLE];
    size_t count = 0;
    size_t stride = collection.count / SAMPLE + 1;
    size_t at = 0;
    for (const Run *run = run_numbered(durations, collection.latest); run;
         at -= run->count, run = run_numbered(durations, run->earlier)) {
        for (; at < run->count; at += stride) {
            uint64_t duration = duration_of(run, run->members[at]);
            if (duration <= INT64_MAX / 2)
                sample[count++] = (double)duration;
        }
    }
    if (count / 2 <= MARGIN + 1)
        return ALL_DURATIONS;
    return (Bracket){(uint64_t)gsl_stats_select(sample, 1, count, count / 2 - MARGIN),
                     (uint64_t)gsl_stats_select(sample, 1, count, count / 2 + MARGIN)};
}

/* Returns false if the median lies outside the bracket. */
static bool median_within(const Durations *durations, Collection collection, Bracket bracket,
                          double *median_us)
{
    g_autofree double *inside = g_new(double, collection.count + 1);
    size_t count = 0;
    size_t below = 0;
    size_t timed = 0;
    for (const Run *run = run_numbered(durations, collection.latest); run;
         run = run_numbered(durations, run->earlier)) {
        for (uint32_t i = 0; i < run->count;
             i++) { /* without branches, which would be mispredicted */
            uint64_t duration = duration_of(run, run->members[i]);
            inside[count] = (double)(int64_t)duration;
            count += duration - bracket.low <= bracket.high - bracket.low;
            below += duration < bracket.low;
            timed += duration <= INT64_MAX;
        }
    }
    if (timed == 0)
        return true;
    size_t lower = (timed - 1) / 2;
    size_t upper = timed / 2;
    if (lower < below || upper >= below + count)
        return false;
    *median_us = (gsl_stats_select(inside, 1, count, lower - below) +
                  gsl_stats_select(inside, 1, count, upper - below)) /
                 2;
    return true;
}

typedef struct {
    const Durations *durations;
    double *medians;
} MedianWork;

static void find_median(size_t index, void *data)
{
    const MedianWork *work = data;
    const Durations *durations = work->durations;
    Collection collection = g_array_index(durations->collections, Collection, index);
    double median_us = NAN;
    if (collection.count < MIN_TO_SAMPLE ||
        !median_within(durations, collection, bracket_by_sample(durations, collection), &median_us))
        median_within(durations, collection, ALL_DURATIONS, &median_us);
    work->medians[index] = median_us / 1000;
}

double *durations_medians(const Durations *durations, size_t count, Job *job)
{
    MedianWork work = {durations, g_new(double, count + 1)};
    for (size_t i = 0; i < count; i++)
        work.medians[i] = NAN;
    count = MIN(count, durations->collections->len);
    if (durations->count >= MIN_FOR_THREADS)
        job_parallel(job, count, find_median, &work, NULL);
    else
        for (size_t i = 0; i < count; i++)
            find_median(i, &work);
    return work.medians;
}
