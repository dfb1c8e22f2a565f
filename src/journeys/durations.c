#include "journeys/durations.h"

#include <gsl/gsl_statistics_double.h>

enum {
    MAX_SAMPLE = 2048,
    SESSIONS_PER_SAMPLE = 16,
    MIN_TO_SAMPLE = 4096,
    MIN_FOR_THREADS = 200000
};
enum { LANES = 4, CHUNK = 256 };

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
static inline int64_t duration_of(const Run *run, uint32_t member)
{
    return run->to[member] == NO_TIME
               ? NO_TIME
               : (int64_t)((uint64_t)run->to[member] - (uint64_t)run->from[member]);
}

typedef struct {
    int64_t low, high;
} Bracket;

#define ALL_DURATIONS ((Bracket){INT64_MIN, NO_TIME - 1})

static Bracket bracket_by_sample(const Durations *durations, Collection collection)
{
    double sample[MAX_SAMPLE];
    size_t count = 0;
    size_t stride = MAX(collection.count / MAX_SAMPLE + 1, SESSIONS_PER_SAMPLE);
    size_t at = 0;
    for (const Run *run = run_numbered(durations, collection.latest); run;
         at -= run->count, run = run_numbered(durations, run->earlier)) {
        for (; at < run->count; at += stride) {
            int64_t duration = duration_of(run, run->members[at]);
            if (duration <= INT64_MAX / 2)
                sample[count++] = (double)duration;
        }
    }
    size_t margin =
        (size_t)(2 * sqrt((double)count)); /* four standard deviations of the median's rank */
    if (count / 2 <= margin + 1)
        return ALL_DURATIONS;
    return (Bracket){(int64_t)gsl_stats_select(sample, 1, count, count / 2 - margin),
                     (int64_t)gsl_stats_select(sample, 1, count, count / 2 + margin)};
}

/* The durations are counted up to each of these limits. Many may equal an end of the bracket, so
 * only those strictly inside it are copied. */
enum { BELOW_LOW, UP_TO_LOW, BELOW_HIGH, UP_TO_HIGH, TIMED, LIMITS };

typedef struct {
    Bracket bracket;
    size_t counts[LIMITS];
    double *inside;
    size_t inside_count;
} Ranking;

typedef int64_t Lanes __attribute__((vector_size(LANES * sizeof(int64_t))));
typedef uint64_t UnsignedLanes __attribute__((vector_size(sizeof(Lanes))));

/* Fills `chunk` with up to CHUNK of the run's durations, and pads them to whole vectors. */
static inline __attribute__((always_inline)) void read_chunk(const Run *run, uint32_t first,
                                                             uint32_t count, Lanes *chunk)
{
    const uint32_t *members = run->members + first;
    uint32_t done = 0;
    for (bool adjacent = members[count - 1] - members[0] == count - 1;
         adjacent && done + LANES <= count; done += LANES) {
        UnsignedLanes from;
        Lanes to;
        memcpy(&from, run->from + members[0] + done, sizeof from);
        memcpy(&to, run->to + members[0] + done, sizeof to);
        Lanes untimed = to == NO_TIME;
        chunk[done / LANES] = (to & untimed) | ((Lanes)((UnsignedLanes)to - from) & ~untimed);
    }
    for (; done < count || done % LANES; done++)
        chunk[done / LANES][done % LANES] =
            done < count ? duration_of(run, members[done]) : NO_TIME;
}

static inline __attribute__((always_inline)) void rank_run(Ranking *ranking, const Run *run)
{
    Bracket bracket = ranking->bracket;
    for (uint32_t first = 0; first < run->count; first += CHUNK) {
        uint32_t count = MIN(run->count - first, CHUNK);
        Lanes chunk[CHUNK / LANES];
        read_chunk(run, first, count, chunk);
        Lanes sums[LIMITS] = {0}; /* a true comparison is -1 */
        for (uint32_t i = 0; i * LANES < count; i++) {
            sums[BELOW_LOW] -= chunk[i] < bracket.low;
            sums[UP_TO_LOW] -= chunk[i] <= bracket.low;
            sums[BELOW_HIGH] -= chunk[i] < bracket.high;
            sums[UP_TO_HIGH] -= chunk[i] <= bracket.high;
            sums[TIMED] -= chunk[i] != NO_TIME;
        }
        for (size_t limit = 0; limit < LIMITS; limit++)
            ranking->counts[limit] +=
                (size_t)(sums[limit][0] + sums[limit][1] + sums[limit][2] + sums[limit][3]);
        size_t copied = ranking->inside_count;
        for (uint32_t i = 0; copied + ranking->counts[UP_TO_LOW] < ranking->counts[BELOW_HIGH];
             i++) {
            int64_t duration = chunk[i / LANES][i % LANES];
            ranking->inside[copied] = (double)duration;
            copied += (uint64_t)duration - (uint64_t)bracket.low - 1 <
                      (uint64_t)bracket.high - (uint64_t)bracket.low - 1;
        }
        ranking->inside_count = copied;
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void rank_run_avx2(Ranking *ranking, const Run *run)
{
    rank_run(ranking, run);
}
#endif

/* Most runs are too short for the processor to see them coming. */
static inline void prefetch_run(const Run *run)
{
    enum { PER_LINE = 8, AHEAD = 64 };
    for (uint32_t i = 0; run && i < MIN(run->count, AHEAD); i += PER_LINE) {
        __builtin_prefetch(run->from + run->members[i]);
        __builtin_prefetch(run->to + run->members[i]);
    }
}

static void rank_collection(Ranking *ranking, const Durations *durations, Collection collection)
{
    for (const Run *run = run_numbered(durations, collection.latest); run;
         run = run_numbered(durations, run->earlier)) {
        prefetch_run(run_numbered(durations, run->earlier));
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2")) {
            rank_run_avx2(ranking, run);
            continue;
        }
#endif
        rank_run(ranking, run);
    }
}

/* The duration of this rank, from 0; NaN if it lies outside the bracket. */
static double duration_at(const Ranking *ranking, size_t rank)
{
    const size_t *counts = ranking->counts;
    if (rank < counts[BELOW_LOW] || rank >= counts[UP_TO_HIGH])
        return NAN;
    if (rank < counts[UP_TO_LOW])
        return (double)ranking->bracket.low;
    if (rank >= counts[BELOW_HIGH])
        return (double)ranking->bracket.high;
    return gsl_stats_select(ranking->inside, 1, ranking->inside_count, rank - counts[UP_TO_LOW]);
}

/* NaN if the median lies outside the bracket, or there is none. */
static double median_within(const Durations *durations, Collection collection, Bracket bracket)
{
    g_autofree double *inside = g_new(double, collection.count + 1);
    Ranking ranking = {bracket, .inside = inside};
    rank_collection(&ranking, durations, collection);
    size_t timed = ranking.counts[TIMED];
    double upper = duration_at(&ranking, timed / 2);
    return timed % 2 || timed == 0 ? upper : (duration_at(&ranking, timed / 2 - 1) + upper) / 2;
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
    if (collection.count >= MIN_TO_SAMPLE)
        median_us = median_within(durations, collection, bracket_by_sample(durations, collection));
    if (isnan(median_us))
        median_us = median_within(durations, collection, ALL_DURATIONS);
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
