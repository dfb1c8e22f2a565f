/* The gaze samples of a timeline, made fit for detection: lost ones are left out, times rise
 * strictly, and each break in the tracking is marked. All of it costs O(samples). */
#pragma once

#include "data/event.h"

/* What the paper's thresholds assume. */
#define DEFAULT_PX_PER_DEGREE 50
#define TIMESTAMP_ROUNDING_MS 0.25

typedef struct {
    double ms;          /* since the first event that the track was read from */
    double x, y;        /* pixels */
    size_t first, last; /* the events that it stands for: samples with one time are averaged */
    bool after_break;   /* it is the first, or follows a lost sample or a gap */
} GazePoint;

typedef struct {
    GazePoint *points;
    size_t count;
    double interval_ms; /* the median from one point to the next, or 0 if there are not two */
    double px_per_degree;
} GazeTrack;

/* Points `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} GazeRun;

/* Whether a tracker means this place as "no eye found", or it lies far off a screen of known
 * size. */
bool gaze_is_lost(double x, double y, ScreenBounds screen);

/* Passes over other events, and samples without a time. `screen` is (Frame){0} if unknown. */
GazeTrack gaze_track_read(const Event *events, size_t count, ScreenBounds screen,
                          double px_per_degree);
/* A copy in which x and y are each the median of the points within `reach_ms` either way. The
 * window narrows towards a break, and never crosses one. */
GazeTrack gaze_track_median(const GazeTrack *track, double radius_ms);
/* A copy without the breaks at which the gaze was lost for less than `ms`, and came back within
 * `degrees` of where it had been. */
GazeTrack gaze_track_bridge(const GazeTrack *track, double ms, double degrees);
void gaze_track_clear(GazeTrack *track);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GazeTrack, gaze_track_clear)

/* The points from `first` to the next break. Empty at the end of the track. */
GazeRun gaze_unbroken_run(const GazeTrack *track, size_t first);
/* How many points, at the usual interval, come nearest to this time. */
size_t gaze_points_in(const GazeTrack *track, double ms);

static inline double gaze_degrees(const GazeTrack *track, size_t from, size_t to)
{
    double across = track->points[to].x - track->points[from].x;
    double down = track->points[to].y - track->points[from].y;
    return sqrt(across * across + down * down) / track->px_per_degree;
}

/* The time between two points, in seconds. A clock's jitter can stamp two samples almost alike, so
 * it counts as no less than half of what is usual for as many. */
static inline double gaze_seconds(const GazeTrack *track, size_t from, size_t to)
{
    double ms = track->points[to].ms - track->points[from].ms;
    double min_ms = (double)(to - from) * track->interval_ms / 2;
    return MAX(ms, min_ms) / 1000;
}

/* Degrees a second, or 0 from a point to itself. */
static inline double gaze_speed(const GazeTrack *track, size_t from, size_t to)
{
    return to > from ? gaze_degrees(track, from, to) / gaze_seconds(track, from, to) : 0;
}

/* Each point lasts for one interval, so a run of one has a duration too. */
static inline double gaze_duration_ms(const GazeTrack *track, GazeRun run)
{
    return track->points[run.end - 1].ms - track->points[run.first].ms + track->interval_ms;
}

/* How long the gaze was lost for just before a point that resumes, and is not the first. */
static inline double gaze_lost_ms(const GazeTrack *track, size_t point)
{
    return fmax(track->points[point].ms - track->points[point - 1].ms - track->interval_ms, 0);
}

/* Whether a run lasts that long, give or take the rounding of timestamps. */
static inline bool gaze_lasts(const GazeTrack *track, GazeRun run, double ms)
{
    return run.end > run.first && gaze_duration_ms(track, run) + TIMESTAMP_ROUNDING_MS >= ms;
}
