#include "signal/gaze_peaks.h"

#include <gsl/gsl_statistics_double.h>

/* Speeds are in degrees per second. Each threshold is its *_SPEED, or its *_NOISES times the
 * track's median speed if that is more. */
#define MEDIAN_RADIUS_MS 2
#define SPEED_RADIUS_MS 4
#define PEAK_SPEED 40
#define PEAK_NOISES 6
#define ONSET_SPEED 25
#define ONSET_NOISES 3
#define OFFSET_SPEED 10
#define OFFSET_NOISES 2
#define CALM_SPEED 20
#define CALM_NOISES 3
#define MIN_SACCADE_MS 10
#define MAX_SACCADE_MS 200
#define MAX_PSO_MS 50
#define PSO_CALM_MS 10
#define EYELID_CALM_MS 30
#define MAX_EYELID_MS 300

typedef struct {
    double x, y, speed;
} Velocity;

typedef struct {
    const GazeTrack *track;
    const Velocity *velocities;
    double peak, onset, offset, calm; /* the thresholds of speed */
    GazeKind *kinds;
} PeakDetector;

/* Each point's velocity: by central differences over a few milliseconds or, on a slow tracker,
 * from the point before. The caller frees the array. */
static Velocity *measure_velocities(const GazeTrack *track)
{
    Velocity *velocities = g_new0(Velocity, track->count);
    size_t radius = gaze_points_in(track, SPEED_RADIUS_MS);
    for (GazeRun run = gaze_unbroken_run(track, 0); run.first < run.end;
         run = gaze_unbroken_run(track, run.end)) {
        for (size_t i = run.first; i < run.end; i++) {
            size_t from = i - MIN(MAX(radius, 1), i - run.first);
            size_t to = MIN(i + radius, run.end - 1);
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

/* How many points, counted from one end of a run, come before the gaze first stays below the
 * calm threshold for `calm_ms`. At most `max_points` are examined. */
static size_t points_until_calm(const PeakDetector *detector, GazeRun run, bool backwards,
                                double calm_ms, size_t max_points)
{
    size_t calm = MAX(gaze_points_in(detector->track, calm_ms), 1);
    size_t restless = 0;
    for (size_t i = 0; i < MIN(run.end - run.first, max_points) && i < restless + calm; i++)
        if (detector->velocities[backwards ? run.end - 1 - i : run.first + i].speed >
            detector->calm)
            restless = i + 1;
    return restless;
}

/* Marks the eyelid's disturbance at both ends of an unbroken run, and returns the rest. The ends
 * of the whole track are not blinks. */
static GazeRun trim_blinks(const PeakDetector *detector, GazeRun run)
{
    size_t max_points = gaze_points_in(detector->track, MAX_EYELID_MS);
    GazeRun remaining = run;
    if (run.first > 0)
        remaining.first +=
            points_until_calm(detector, remaining, false, EYELID_CALM_MS, max_points);
    if (run.end < detector->track->count)
        remaining.end -= points_until_calm(detector, remaining, true, EYELID_CALM_MS, max_points);
    gaze_mark_run(detector->kinds, (GazeRun){run.first, remaining.first}, GAZE_BLINK);
    gaze_mark_run(detector->kinds, (GazeRun){remaining.end, run.end}, GAZE_BLINK);
    return remaining;
}

/* A point's velocity, projected on the direction that the gaze has at a peak. */
static double speed_along(const PeakDetector *detector, size_t point, size_t peak)
{
    Velocity own = detector->velocities[point];
    Velocity main = detector->velocities[peak];
    return (own.x * main.x + own.y * main.y) / main.speed;
}

/* The saccade from its onset, before the peak, to where the gaze stops or turns round. */
static GazeRun saccade_around(const PeakDetector *detector, size_t peak, GazeRun within)
{
    GazeRun run = {peak, peak + 1};
    while (run.first > within.first && speed_along(detector, run.first - 1, peak) > detector->onset)
        run.first--;
    while (run.end < within.end && speed_along(detector, run.end, peak) > detector->offset)
        run.end++;
    return run;
}

static void mark_saccades(const PeakDetector *detector, GazeRun remaining)
{
    const GazeTrack *track = detector->track;
    const Velocity *velocities = detector->velocities;
    /* A slow tracker cannot resolve a PSO. */
    size_t max_pso_points =
        gaze_points_in(track, SPEED_RADIUS_MS) > 0 ? gaze_points_in(track, MAX_PSO_MS) : 0;
    for (size_t peak = remaining.first; peak < remaining.end; peak++) {
        if (velocities[peak].speed <= detector->peak ||
            (peak + 1 < remaining.end && velocities[peak + 1].speed > velocities[peak].speed))
            continue;
        GazeRun saccade = saccade_around(detector, peak, remaining);
        GazeMetrics metrics = gaze_metrics(track, saccade, true);
        remaining.first = saccade.end;
        if (gaze_lasts(track, saccade, MIN_SACCADE_MS) &&
            metrics.amplitude >= MIN_SACCADE_DEGREES) {
            remaining.first +=
                points_until_calm(detector, remaining, false, PSO_CALM_MS, max_pso_points);
            gaze_mark_run(detector->kinds, saccade,
                          metrics.duration_ms <= MAX_SACCADE_MS ? GAZE_SACCADE : GAZE_UNKNOWN);
            gaze_mark_run(detector->kinds, (GazeRun){saccade.end, remaining.first}, GAZE_PSO);
        }
        peak = remaining.first - 1;
    }
}

void gaze_peaks_classify(const GazeTrack *track, GazeKind *kinds)
{
    if (track->count == 0)
        return;
    g_auto(GazeTrack) smooth = gaze_track_median(track, MEDIAN_RADIUS_MS);
    g_autofree Velocity *velocities = measure_velocities(&smooth);
    double noise = median_speed(velocities, track->count);
    PeakDetector detector = {.track = &smooth,
                             .velocities = velocities,
                             .peak = fmax(PEAK_SPEED, PEAK_NOISES * noise),
                             .onset = fmax(ONSET_SPEED, ONSET_NOISES * noise),
                             .offset = fmax(OFFSET_SPEED, OFFSET_NOISES * noise),
                             .calm = fmax(CALM_SPEED, CALM_NOISES * noise),
                             .kinds = kinds};
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_FIXATION;
    for (GazeRun run = gaze_unbroken_run(track, 0); run.first < run.end;
         run = gaze_unbroken_run(track, run.end))
        mark_saccades(&detector, trim_blinks(&detector, run));
}
