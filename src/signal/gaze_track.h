/* A gaze track: the gaze samples of a timeline, cleaned for the detectors. Lost samples are left
 * out, times rise strictly, and each break in the tracking is marked. Every function costs
 * O(samples). The caller clears each track that is returned. */
#pragma once

#include "data/event.h"

/* The value that the intent paper's thresholds assume (see gaze_thresholds.h). */
#define DEFAULT_PX_PER_DEGREE 50
#define TIMESTAMP_ROUNDING_MS 0.25

typedef struct {
    double ms;          /* since the first event that the track was read from */
    double x, y;        /* pixels */
    size_t first, last; /* the timeline's events behind the point; simultaneous ones are averaged */
    bool after_break;   /* the point is the first, or follows a lost sample or a gap */
} GazePoint;

typedef struct {
    GazePoint *points;
    size_t count;
    double interval_ms; /* the median sampling interval, or 0 with fewer than two points */
    double px_per_degree;
} GazeTrack;

/* Points `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} GazeRun;

/* Whether this position is one that trackers log for "no eye found", or lies far off a screen of
 * known size. */
bool gaze_is_lost(double x, double y, ScreenBounds screen);

/* Skips other kinds of event, and samples without a time. `screen` is (ScreenBounds){0} if
 * unknown. */
GazeTrack gaze_track_read(const Event *events, size_t count, ScreenBounds screen,
                          double px_per_degree);
/* A median-filtered copy: x and y are each the median of the points within `radius_ms`. The
 * window narrows towards a break, and never crosses one. */
GazeTrack gaze_track_median(const GazeTrack *track, double radius_ms);
/* A copy without the breaks at which the gaze was lost for less than `ms`, and came back within
 * `degrees` of where it had been. */
GazeTrack gaze_track_bridge(const GazeTrack *track, double ms, double degrees);
void gaze_track_clear(GazeTrack *track);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GazeTrack, gaze_track_clear)

/* The points from `first` to the next break. Empty at the end of the track. */
GazeRun gaze_unbroken_run(const GazeTrack *track, size_t first);
/* The number of sampling intervals that comes nearest to `ms`. */
size_t gaze_points_in(const GazeTrack *track, double ms);

/* The visual angle between two points. */
static inline double gaze_degrees(const GazeTrack *track, size_t from, size_t to)
{
    double dx = track->points[to].x - track->points[from].x;
    double dy = track->points[to].y - track->points[from].y;
    return sqrt(dx * dx + dy * dy) / track->px_per_degree;
}

/* The time between two points, in seconds. Clock jitter can give two samples almost the same
 * time, so the result is at least half of their nominal spacing. */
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

/* How long the gaze was lost before a point that follows a break and is not the first. */
static inline double gaze_lost_ms(const GazeTrack *track, size_t point)
{
    return fmax(track->points[point].ms - track->points[point - 1].ms - track->interval_ms, 0);
}

/* Whether a run lasts at least `ms`, allowing for the rounding of timestamps. */
static inline bool gaze_lasts(const GazeTrack *track, GazeRun run, double ms)
{
    return run.end > run.first && gaze_duration_ms(track, run) + TIMESTAMP_ROUNDING_MS >= ms;
}
