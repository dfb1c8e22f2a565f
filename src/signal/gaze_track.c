#include "signal/gaze_track.h"

#include <gsl/gsl_statistics_double.h>

enum {
    LOST_SENTINEL = 9999,
    MIN_GAP_MS = 25, /* above the tick of a coarse clock */
    MAX_INTERVAL_MS = 250,
    MAX_RADIUS = 32, /* points, either way */
};

#define INTERVALS_IN_A_GAP 2.5

static bool is_far_outside(double position, double start, double size)
{
    return size > 0 && fabs(position - start - size / 2) > size;
}

bool gaze_is_lost(double x, double y, ScreenBounds screen)
{
    return !(fabs(x) < MAX_COORDINATE && fabs(y) < MAX_COORDINATE) ||
           (x == y && (x == 0 || x == -1 || x == -999 || fabs(x) == LOST_SENTINEL)) ||
           is_far_outside(x, screen.left, screen.width) ||
           is_far_outside(y, screen.top, screen.height);
}

static void mark_gaps(GazeTrack *track)
{
    if (track->count < 2)
        return;
    g_autofree double *steps = g_new(double, track->count - 1);
    for (size_t i = 1; i < track->count; i++)
        steps[i - 1] = track->points[i].ms - track->points[i - 1].ms;
    track->interval_ms = fmin(gsl_stats_median(steps, 1, track->count - 1), MAX_INTERVAL_MS);
    double gap_ms = CLAMP(INTERVALS_IN_A_GAP * track->interval_ms, MIN_GAP_MS, MAX_INTERVAL_MS);
    for (size_t i = 1; i < track->count; i++)
        track->points[i].after_break |= track->points[i].ms - track->points[i - 1].ms > gap_ms;
}

GazeTrack gaze_track_read(const Event *events, size_t count, ScreenBounds screen,
                          double px_per_degree)
{
    GazeTrack track = {.points = g_new(GazePoint, count + 1), .px_per_degree = px_per_degree};
    GazePoint *latest = NULL;
    double averaged = 0;       /* samples in the latest point */
    double lost_ms = INFINITY; /* the time of the first lost sample after that point */
    for (size_t i = 0; i < count; i++) {
        const Event *event = &events[i];
        double ms = event->kind == EVENT_GAZE ? ms_between(events, event) : NAN;
        if (isnan(ms))
            continue;
        bool later = !latest || ms > latest->ms;
        if (gaze_is_lost(event->x, event->y, screen)) {
            lost_ms = later ? fmin(lost_ms, ms) : lost_ms;
        } else if (later) {
            track.points[track.count] =
                (GazePoint){ms, event->x, event->y, i, i, !latest || lost_ms < ms};
            latest = &track.points[track.count++];
            averaged = 1;
            lost_ms = INFINITY;
        } else {
            averaged++;
            latest->x += (event->x - latest->x) / averaged;
            latest->y += (event->y - latest->y) / averaged;
            latest->last = i;
        }
    }
    mark_gaps(&track);
    return track;
}

static GazeTrack copy_track(const GazeTrack *track)
{
    GazeTrack copy = *track;
    copy.points = g_memdup2(track->points, (track->count + 1) * sizeof(GazePoint));
    return copy;
}

GazeTrack gaze_track_bridge(const GazeTrack *track, double ms, double degrees)
{
    GazeTrack bridged = copy_track(track);
    for (size_t i = 1; i < track->count; i++)
        if (track->points[i].after_break && gaze_lost_ms(track, i) < ms &&
            gaze_degrees(track, i - 1, i) <= degrees)
            bridged.points[i].after_break = false;
    return bridged;
}

GazeTrack gaze_track_median(const GazeTrack *track, double radius_ms)
{
    GazeTrack smooth = copy_track(track);
    size_t max_radius = MIN(gaze_points_in(track, radius_ms), MAX_RADIUS);
    for (GazeRun run = gaze_unbroken_run(track, 0); max_radius > 0 && run.first < run.end;
         run = gaze_unbroken_run(track, run.end)) {
        for (size_t i = run.first; i < run.end; i++) {
            size_t radius = MIN(i - run.first, run.end - 1 - i);
            radius = MIN(radius, max_radius);
            double xs[2 * MAX_RADIUS + 1];
            double ys[2 * MAX_RADIUS + 1];
            for (size_t k = 0; k <= 2 * radius; k++) {
                xs[k] = track->points[i - radius + k].x;
                ys[k] = track->points[i - radius + k].y;
            }
            smooth.points[i].x = gsl_stats_median(xs, 1, 2 * radius + 1);
            smooth.points[i].y = gsl_stats_median(ys, 1, 2 * radius + 1);
        }
    }
    return smooth;
}

void gaze_track_clear(GazeTrack *track)
{
    g_clear_pointer(&track->points, g_free);
}

GazeRun gaze_unbroken_run(const GazeTrack *track, size_t first)
{
    size_t end = MIN(first + 1, track->count);
    while (end < track->count && !track->points[end].after_break)
        end++;
    return (GazeRun){first, end};
}

size_t gaze_points_in(const GazeTrack *track, double ms)
{
    return track->interval_ms > 0 ? (size_t)lround(ms / track->interval_ms) : 0;
}
