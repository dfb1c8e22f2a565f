#include "signal/gaze_pursuit.h"

#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

/* Speeds are in degrees per second. The noise is the median distance, in degrees, between a step
 * from one bin to the next and the median of the steps around it. The thresholds are chosen by
 * tests/reference/pursuit_search.py. */
#define BIN_MS 20
#define MEDIAN_RADIUS_MS 100
#define JUMP_SPEED 5.4
#define JUMP_NOISES 3.5
#define RANGE_NOISES 10 /* more in longer bins, where larger saccades go undetected */
#define MAX_CATCH_UP_DEGREES 3.7
#define MAX_CATCH_UP_MS 200
#define MIN_CATCH_UP_COSINE 0.52 /* of the turn: about 60 degrees */
#define CONTEXT_MS 3800
#define MIN_CONTEXT_MS 4000
#define MIN_REST_MS 100 /* a shorter fixation that touches a pursuit is part of it */

/* The fields of two Scales. Slow pursuit is as slow as drift. It differs by lasting, and by filling
 * much of the time. */
#define FAST_RADIUS_MS 200
#define FAST_SPEED 2.5
#define FAST_DEGREES 2.3
#define FAST_MS 150
#define SLOW_RADIUS_MS 280
#define SLOW_SPEED 0.4
#define SLOW_DEGREES 1.1
#define SLOW_MS 350
#define SLOW_SHARE 0.34

enum { X, Y, AXES };

/* What counts as pursuit on one scale of time. */
typedef struct {
    double radius_ms; /* of the window in which velocity is fitted */
    double min_speed, min_degrees, min_ms;
    double min_share; /* of the gaze within CONTEXT_MS that must be such movement, or pursuit */
} Scale;

/* The mean of a few consecutive points, which makes trackers of all rates alike. */
typedef struct {
    GazeRun points;
    bool joined;           /* no saccade or break lies between it and the bin before */
    bool pursues;          /* the verdict so far */
    double seconds;        /* its time */
    double position[AXES]; /* in degrees */
    double median[AXES];   /* the median velocity of the steps around the one to this bin */
    double smooth[AXES];   /* the position without the jumps */
    double velocity[AXES]; /* fitted to that */
} Bin;

typedef struct {
    Bin *bins;
    size_t count;
    double bin_ms, noise;
} Bins;

static Bin bin_of(const GazeTrack *track, GazeRun points, bool joined)
{
    Bin bin = {.points = points, .joined = joined};
    double count = (double)(points.end - points.first);
    for (size_t i = points.first; i < points.end; i++) {
        bin.seconds += track->points[i].ms / 1000 / count;
        bin.position[X] += track->points[i].x / track->px_per_degree / count;
        bin.position[Y] += track->points[i].y / track->px_per_degree / count;
    }
    return bin;
}

/* Cuts each intersaccadic interval into bins of equal size. The caller frees `bins`. */
static Bins make_bins(const GazeTrack *track, const GazeKind *kinds)
{
    size_t size = MAX(gaze_points_in(track, BIN_MS), 1);
    GArray *bins = g_array_new(false, false, sizeof(Bin));
    for (GazeRun run = gaze_run_of_kind(track, kinds, 0); run.first < run.end;
         run = gaze_run_of_kind(track, kinds, run.end)) {
        size_t length = run.end - run.first;
        size_t count = kinds[run.first] == GAZE_FIXATION ? MAX(length / size, 1) : 0;
        for (size_t i = 0; i < count; i++) {
            GazeRun points = {run.first + i * length / count, run.first + (i + 1) * length / count};
            Bin bin = bin_of(track, points, i > 0);
            g_array_append_val(bins, bin);
        }
    }
    size_t count = bins->len;
    return (Bins){(void *)g_array_free(bins, false), count, (double)size * track->interval_ms, 0};
}

/* The bins within `radius_ms` of one that are joined to it and have the same verdict. */
static GazeRun window_around(const Bins *all, size_t at, double radius_ms)
{
    size_t radius = (size_t)fmax(round(radius_ms / all->bin_ms), 1);
    const Bin *bins = all->bins;
    GazeRun window = {at, at + 1};
    while (at - window.first < radius && bins[window.first].joined &&
           bins[window.first - 1].pursues == bins[at].pursues)
        window.first--;
    while (window.end - at <= radius && window.end < all->count && bins[window.end].joined &&
           bins[window.end].pursues == bins[at].pursues)
        window.end++;
    return window;
}

/* The next three are about the step to a bin from the one before. */
static double step_seconds(const Bin *bin)
{
    return bin->joined ? bin->seconds - bin[-1].seconds : 0;
}

static double step_degrees(const Bin *bin, size_t axis)
{
    return bin->position[axis] - bin[-1].position[axis];
}

static double step_deviation(const Bin *bin)
{
    return hypot(step_degrees(bin, X) - bin->median[X] * step_seconds(bin),
                 step_degrees(bin, Y) - bin->median[Y] * step_seconds(bin));
}

/* Sets each bin's median velocity, and the noise. */
static void measure_steps(Bins *all)
{
    g_autofree double *values = g_new(double, all->count);
    g_autofree double *deviations = g_new(double, all->count);
    size_t steps = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (!all->bins[i].joined)
            continue;
        GazeRun window = window_around(all, i, MEDIAN_RADIUS_MS);
        for (size_t axis = X; axis < AXES; axis++) {
            size_t count = 0;
            for (const Bin *bin = all->bins + window.first; bin < all->bins + window.end; bin++)
                if (bin->joined)
                    values[count++] = step_degrees(bin, axis) / step_seconds(bin);
            all->bins[i].median[axis] = gsl_stats_median(values, 1, count);
        }
        deviations[steps++] = step_deviation(&all->bins[i]);
    }
    all->noise = steps > 0 ? gsl_stats_median(deviations, 1, steps) : 0;
}

/* A saccade that was too small to be detected would pass for smooth movement. So a step that is
 * far from the median of its neighbours is replaced by that median, as in a Hampel filter. */
static void remove_jumps(const Bins *all)
{
    for (Bin *bin = all->bins; bin < all->bins + all->count; bin++) {
        if (!bin->joined)
            continue;
        double seconds = step_seconds(bin);
        bool jumps = step_deviation(bin) > fmax(JUMP_SPEED * seconds, JUMP_NOISES * all->noise);
        for (size_t axis = X; axis < AXES; axis++)
            bin->smooth[axis] = bin[-1].smooth[axis] +
                                (jumps ? bin->median[axis] * seconds : step_degrees(bin, axis));
    }
}

/* By least squares. A bin that pursues already, or that stands alone, gets no velocity. */
static void fit_velocities(const Bins *all, double radius_ms)
{
    const size_t stride = sizeof(Bin) / sizeof(double);
    for (size_t i = 0; i < all->count; i++) {
        Bin *bin = &all->bins[i];
        GazeRun window = window_around(all, i, radius_ms);
        const Bin *first = &all->bins[window.first];
        size_t count = window.end - window.first;
        for (size_t axis = X; axis < AXES; axis++) {
            double unused = 0;
            bin->velocity[axis] = 0;
            if (count > 1 && !bin->pursues)
                gsl_fit_linear(&first->seconds, stride, &first->smooth[axis], stride, count,
                               &unused, &bin->velocity[axis], &unused, &unused, &unused, &unused);
        }
    }
}

static double speed_of(const Bin *bin)
{
    return hypot(bin->velocity[X], bin->velocity[Y]);
}

/* Whether a moving bin goes on with the movement of the one before, directly or after a catch-up
 * saccade. */
static bool goes_on(const Bin *bin)
{
    const Bin *before = bin - 1;
    double product =
        bin->velocity[X] * before->velocity[X] + bin->velocity[Y] * before->velocity[Y];
    return bin->joined ||
           (product > MIN_CATCH_UP_COSINE * speed_of(bin) * speed_of(before) &&
            1000 * (bin->seconds - before->seconds) < MAX_CATCH_UP_MS &&
            hypot(step_degrees(bin, X), step_degrees(bin, Y)) < MAX_CATCH_UP_DEGREES);
}

/* Whether a stretch of movement lasts and ranges as pursuit does. Its range is the diagonal of
 * the box around its path without the saccades, so a path that turns back counts too. */
static bool is_pursuit(const Bins *all, GazeRun stretch, Scale scale)
{
    double seconds = 0;
    double at[AXES] = {0};
    double min[AXES] = {0};
    double max[AXES] = {0};
    for (const Bin *bin = all->bins + stretch.first + 1; bin < all->bins + stretch.end; bin++) {
        seconds += step_seconds(bin);
        for (size_t axis = X; axis < AXES; axis++) {
            at[axis] += bin->velocity[axis] * step_seconds(bin);
            min[axis] = fmin(min[axis], at[axis]);
            max[axis] = fmax(max[axis], at[axis]);
        }
    }
    double noise_degrees = RANGE_NOISES * all->noise * fmax(all->bin_ms / BIN_MS, 1);
    return 1000 * seconds > scale.min_ms &&
           hypot(max[X] - min[X], max[Y] - min[Y]) > fmax(scale.min_degrees, noise_degrees);
}

/* The stretches (GazeRun) that are pursuit if their context allows. The caller frees them. */
static GArray *find_candidates(const Bins *all, Scale scale)
{
    GArray *candidates = g_array_new(false, false, sizeof(GazeRun));
    const Bin *bins = all->bins;
    for (GazeRun stretch = {0}; stretch.end < all->count;) {
        stretch = (GazeRun){stretch.end, stretch.end + 1};
        if (!(speed_of(&bins[stretch.first]) > scale.min_speed))
            continue;
        while (stretch.end < all->count && speed_of(&bins[stretch.end]) > scale.min_speed &&
               goes_on(&bins[stretch.end]))
            stretch.end++;
        if (is_pursuit(all, stretch, scale))
            g_array_append_val(candidates, stretch);
    }
    return candidates;
}

static void set_verdict(const Bins *all, GazeRun stretch, bool pursues)
{
    for (size_t i = stretch.first; i < stretch.end; i++)
        all->bins[i].pursues = pursues;
}

/* Takes the verdict from the candidates that have too little pursuit around them. A short track is
 * judged as if it lasted MIN_CONTEXT_MS, or one drift would be its own context. */
static void reject_isolated(const Bins *all, const GArray *candidates, double min_share)
{
    g_autofree size_t *before = g_new0(size_t, all->count + 1); /* the pursuing bins before each */
    for (size_t i = 0; i < all->count; i++)
        before[i + 1] = before[i] + all->bins[i].pursues;
    size_t radius = (size_t)(CONTEXT_MS / all->bin_ms);
    for (size_t i = 0; i < candidates->len; i++) {
        GazeRun stretch = g_array_index(candidates, GazeRun, i);
        size_t first = stretch.first - MIN(stretch.first, radius);
        size_t end = MIN(stretch.end + radius, all->count);
        if ((double)(before[end] - before[first]) <
            min_share * fmax((double)(end - first), MIN_CONTEXT_MS / all->bin_ms))
            set_verdict(all, stretch, false);
    }
}

static void find_pursuit(const Bins *all, Scale scale)
{
    fit_velocities(all, scale.radius_ms);
    g_autoptr(GArray) candidates = find_candidates(all, scale);
    for (size_t i = 0; i < candidates->len; i++)
        set_verdict(all, g_array_index(candidates, GazeRun, i), true);
    reject_isolated(all, candidates, scale.min_share);
    /* Again, for those that had only rejected candidates around them. */
    reject_isolated(all, candidates, scale.min_share);
}

static void absorb_short_rests(const GazeTrack *track, GazeKind *kinds)
{
    for (GazeRun run = gaze_run_of_kind(track, kinds, 0); run.first < run.end;
         run = gaze_run_of_kind(track, kinds, run.end)) {
        bool follows =
            !track->points[run.first].after_break && kinds[run.first - 1] == GAZE_PURSUIT;
        bool precedes = run.end < track->count && !track->points[run.end].after_break &&
                        kinds[run.end] == GAZE_PURSUIT;
        if (kinds[run.first] == GAZE_FIXATION && (follows || precedes) &&
            !gaze_lasts(track, run, MIN_REST_MS))
            gaze_mark_run(kinds, run, GAZE_PURSUIT);
    }
}

void gaze_pursuit_classify(const GazeTrack *track, GazeKind *kinds)
{
    if (track->count < 2)
        return;
    Bins all = make_bins(track, kinds);
    measure_steps(&all);
    remove_jumps(&all);
    find_pursuit(&all, (Scale){FAST_RADIUS_MS, FAST_SPEED, FAST_DEGREES, FAST_MS, 0});
    find_pursuit(&all, (Scale){SLOW_RADIUS_MS, SLOW_SPEED, SLOW_DEGREES, SLOW_MS, SLOW_SHARE});
    for (size_t i = 0; i < all.count; i++)
        if (all.bins[i].pursues)
            gaze_mark_run(kinds, all.bins[i].points, GAZE_PURSUIT);
    absorb_short_rests(track, kinds);
    g_free(all.bins);
}
