#include "signal/gaze_peaks.h"

#include <gsl/gsl_statistics_double.h>

/* Speeds are in degrees a second. Noise is the track's median speed. */
#define MEDIAN_REACH_MS 2
#define SPEED_REACH_MS 4
#define PEAK_SPEED 40
#define PEAK_NOISES 6
#define ONSET_SPEED 25
#define ONSET_NOISES 3
#define OFFSET_SPEED 10
#define OFFSET_NOISES 2
#define CALM_SPEED 20
#define CALM_NOISES 3
#define SHORTEST_SACCADE_MS 10
#define LONGEST_SACCADE_MS 200
#define LONGEST_WOBBLE_MS 50
#define WOBBLE_CALM_MS 10
#define LID_CALM_MS 30
#define LONGEST_LID_MS 300

typedef struct {
    double across, down, speed;
} Velocity;

typedef struct {
    const GazeTrack *track;
    const Velocity *velocities;
    double peak, onset, offset, calm; /* the thresholds of speed */
    GazeKind *kinds;
} Search;

/* Over a few milliseconds either side of each point or, on a slow tracker, from the point before.
 */
static Velocity *measure_velocities(const GazeTrack *track)
{
    Velocity *velocities = g_new0(Velocity, track->count);
    size_t reach = gaze_points_in(track, SPEED_REACH_MS);
    for (GazeRun run = gaze_unbroken(track, 0); run.first < run.end;
         run = gaze_unbroken(track, run.end)) {
        for (size_t i = run.first; i < run.end; i++) {
            size_t from = i - MIN(MAX(reach, 1), i - run.first);
            size_t to = MIN(i + reach, run.end - 1);
            if (from == to)
                continue;
            double scale = track->px_per_degree * gaze_seconds(track, from, to);
            velocities[i] = (Velocity){(track->points[to].x - track->points[from].x) / scale,
                                       (track->points[to].y - track->points[from].y) / scale,
                                       gaze_speed(track, from, to)};
        }
    }
    return velocities;
}

static double median_speed(const Velocity *velocities, size_t count)
{
    g_autofree double *speeds = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        speeds[i] = velocities[i].speed;
    return gsl_stats_median(speeds, 1, count);
}

static void mark(const Search *search, GazeRun run, GazeKind kind)
{
    for (size_t i = run.first; i < run.end; i++)
        search->kinds[i] = kind;
}

/* How many points, from one end of a run, come before the gaze first stays calm for so long. */
static size_t restless_points(const Search *search, GazeRun run, bool backwards, double calm_ms,
                              size_t most)
{
    size_t calm = MAX(gaze_points_in(search->track, calm_ms), 1);
    size_t restless = 0;
    for (size_t i = 0; i < MIN(run.end - run.first, most) && i < restless + calm; i++)
        if (search->velocities[backwards ? run.end - 1 - i : run.first + i].speed > search->calm)
            restless = i + 1;
    return restless;
}

/* Returns what is left of an unbroken run. The ends of the track are no blinks. */
static GazeRun trim_blinks(const Search *search, GazeRun run)
{
    size_t most = gaze_points_in(search->track, LONGEST_LID_MS);
    GazeRun rest = run;
    if (run.first > 0)
        rest.first += restless_points(search, rest, false, LID_CALM_MS, most);
    if (run.end < search->track->count)
        rest.end -= restless_points(search, rest, true, LID_CALM_MS, most);
    mark(search, (GazeRun){run.first, rest.first}, GAZE_BLINK);
    mark(search, (GazeRun){rest.end, run.end}, GAZE_BLINK);
    return rest;
}

/* A point's speed in the direction that the gaze has at a peak. */
static double speed_along(const Search *search, size_t point, size_t peak)
{
    Velocity own = search->velocities[point];
    Velocity main = search->velocities[peak];
    return (own.across * main.across + own.down * main.down) / main.speed;
}

/* From the peak, back to where the gaze set off, and on to where it stops or turns round. */
static GazeRun saccade_around(const Search *search, size_t peak, GazeRun within)
{
    GazeRun run = {peak, peak + 1};
    while (run.first > within.first && speed_along(search, run.first - 1, peak) > search->onset)
        run.first--;
    while (run.end < within.end && speed_along(search, run.end, peak) > search->offset)
        run.end++;
    return run;
}

static void mark_saccades(const Search *search, GazeRun rest)
{
    const GazeTrack *track = search->track;
    const Velocity *velocities = search->velocities;
    /* A slow tracker cannot see a wobble. */
    size_t longest_wobble =
        gaze_points_in(track, SPEED_REACH_MS) > 0 ? gaze_points_in(track, LONGEST_WOBBLE_MS) : 0;
    for (size_t peak = rest.first; peak < rest.end; peak++) {
        if (velocities[peak].speed <= search->peak ||
            (peak + 1 < rest.end && velocities[peak + 1].speed > velocities[peak].speed))
            continue;
        GazeRun saccade = saccade_around(search, peak, rest);
        GazeShape shape = gaze_shape(track, saccade, true);
        rest.first = saccade.end;
        if (gaze_lasts(track, saccade, SHORTEST_SACCADE_MS) &&
            shape.amplitude >= SMALLEST_SACCADE) {
            rest.first += restless_points(search, rest, false, WOBBLE_CALM_MS, longest_wobble);
            mark(search, saccade,
                 shape.duration_ms <= LONGEST_SACCADE_MS ? GAZE_SACCADE : GAZE_UNKNOWN);
            mark(search, (GazeRun){saccade.end, rest.first}, GAZE_WOBBLE);
        }
        peak = rest.first - 1;
    }
}

void peaks_mark(const GazeTrack *track, GazeKind *kinds)
{
    if (track->count == 0)
        return;
    g_auto(GazeTrack) smooth = gaze_track_median(track, MEDIAN_REACH_MS);
    g_autofree Velocity *velocities = measure_velocities(&smooth);
    double noise = median_speed(velocities, track->count);
    Search search = {.track = &smooth,
                     .velocities = velocities,
                     .peak = fmax(PEAK_SPEED, PEAK_NOISES * noise),
                     .onset = fmax(ONSET_SPEED, ONSET_NOISES * noise),
                     .offset = fmax(OFFSET_SPEED, OFFSET_NOISES * noise),
                     .calm = fmax(CALM_SPEED, CALM_NOISES * noise),
                     .kinds = kinds};
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_FIXATION;
    for (GazeRun run = gaze_unbroken(track, 0); run.first < run.end;
         run = gaze_unbroken(track, run.end))
        mark_saccades(&search, trim_blinks(&search, run));
}
