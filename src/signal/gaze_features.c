#include "signal/gaze_features.h"

#include "signal/gaze_metrics.h"
#include "signal/gaze_thresholds.h"

#include <float.h>
#include <gsl/gsl_statistics_double.h>

/* The features are, in order: each Statistic of each Series; the trail of recent positions; the
 * Scalars. */

typedef enum { MEAN, SD, MINIMUM, MEDIAN, MAXIMUM, LAST, STATISTICS } Statistic;

static const char *const statistic_names[STATISTICS] = {"mean",   "sd",  "min",
                                                        "median", "max", "last"};

typedef enum {
    SAMPLE_X,
    SAMPLE_Y,
    SAMPLE_SPEED,
    SAMPLE_VELOCITY_X,
    SAMPLE_VELOCITY_Y,
    SAMPLE_ACCELERATION,
    FIXATION_X,
    FIXATION_Y,
    FIXATION_DURATION,
    FIXATION_DISPERSION,
    FIXATION_DRIFT,
    SACCADE_DURATION,
    SACCADE_AMPLITUDE,
    SACCADE_PEAK_SPEED,
    SACCADE_DX,
    SACCADE_DY,
    SERIES,
} Series;

static const char *const series_names[SERIES] = {"sample_x",          "sample_y",
                                                 "sample_speed",      "sample_velocity_x",
                                                 "sample_velocity_y", "sample_acceleration",
                                                 "fixation_x",        "fixation_y",
                                                 "fixation_duration", "fixation_dispersion",
                                                 "fixation_drift",    "saccade_duration",
                                                 "saccade_amplitude", "saccade_peak_speed",
                                                 "saccade_dx",        "saccade_dy"};

/* How long before the last sample each position of the trail is taken. */
static const int trail_ms[] = {50, 100, 200, 300, 500, 750};

typedef enum {
    SHIFT_X,
    SHIFT_Y,
    STRAIGHTNESS,
    SPREAD,
    CORRELATION,
    LOST_SHARE,
    FIXATION_RATE,
    FIXATION_SHARE,
    FIXATION_AGE,
    LONGEST_FIXATION_X,
    LONGEST_FIXATION_Y,
    SACCADE_RATE,
    SACCADE_SHARE,
    SACCADE_AGE,
    LANDING_X,
    LANDING_Y,
    SCALARS,
} Scalar;

static const char *const scalar_names[SCALARS] = {"shift_x",
                                                  "shift_y",
                                                  "straightness",
                                                  "spread",
                                                  "correlation",
                                                  "lost_share",
                                                  "fixation_rate",
                                                  "fixation_share",
                                                  "fixation_age",
                                                  "longest_fixation_x",
                                                  "longest_fixation_y",
                                                  "saccade_rate",
                                                  "saccade_share",
                                                  "saccade_age",
                                                  "landing_x",
                                                  "landing_y"};

enum {
    FIRST_OF_TRAIL = SERIES * STATISTICS,
    FIRST_SCALAR = FIRST_OF_TRAIL + 2 * G_N_ELEMENTS(trail_ms),
};
G_STATIC_ASSERT(FIRST_SCALAR + SCALARS == GAZE_FEATURES);

typedef struct {
    const GazeTrack *track; /* not empty */
    double span_ms;
    double *values; /* for each series, space for one value per point */
    size_t counts[SERIES];
    double scalars[SCALARS];
} GazeWindow;

static double *values_of(const GazeWindow *window, Series series)
{
    return window->values + series * window->track->count;
}

static void add(GazeWindow *window, Series series, double value)
{
    values_of(window, series)[window->counts[series]++] = value;
}

static void measure_samples(GazeWindow *window)
{
    const GazeTrack *track = window->track;
    double path = 0;
    double lost_ms = 0;
    double earlier_speed = NAN;
    for (size_t i = 0; i < track->count; i++) {
        const GazePoint *point = &track->points[i];
        add(window, SAMPLE_X, point->x);
        add(window, SAMPLE_Y, point->y);
        if (i == 0)
            continue;
        path += gaze_degrees(track, i - 1, i);
        if (point->after_break) {
            lost_ms += gaze_lost_ms(track, i);
            earlier_speed = NAN;
            continue;
        }
        double seconds = gaze_seconds(track, i - 1, i);
        double speed = gaze_speed(track, i - 1, i);
        add(window, SAMPLE_SPEED, speed);
        add(window, SAMPLE_VELOCITY_X, (point->x - point[-1].x) / track->px_per_degree / seconds);
        add(window, SAMPLE_VELOCITY_Y, (point->y - point[-1].y) / track->px_per_degree / seconds);
        if (!isnan(earlier_speed))
            add(window, SAMPLE_ACCELERATION, fabs(speed - earlier_speed) / seconds);
        earlier_speed = speed;
    }
    window->scalars[STRAIGHTNESS] = gaze_degrees(track, 0, track->count - 1) / path;
    window->scalars[LOST_SHARE] = lost_ms / window->span_ms;
}

static void measure_cloud(GazeWindow *window)
{
    const GazeTrack *track = window->track;
    GazeMetrics whole = gaze_metrics(track, (GazeRun){0, track->count}, false);
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (size_t i = 0; whole.dispersion > 0 && i < track->count; i++) {
        double x = track->points[i].x - whole.x;
        double y = track->points[i].y - whole.y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    window->scalars[SHIFT_X] = whole.dx;
    window->scalars[SHIFT_Y] = whole.dy;
    window->scalars[SPREAD] = sqrt((xx + yy) / (double)track->count) / track->px_per_degree;
    window->scalars[CORRELATION] = xy / sqrt(xx * yy);
}

static double age_ms(const GazeTrack *track, GazeRun run)
{
    return track->points[track->count - 1].ms - track->points[run.end - 1].ms;
}

static void measure_fixations(GazeWindow *window)
{
    g_autoptr(GArray) runs = paper_idt_fixations(window->track);
    double longest_ms = 0;
    for (size_t i = 0; i < runs->len; i++) {
        GazeRun run = g_array_index(runs, GazeRun, i);
        GazeMetrics metrics = gaze_metrics(window->track, run, false);
        add(window, FIXATION_X, metrics.x);
        add(window, FIXATION_Y, metrics.y);
        add(window, FIXATION_DURATION, metrics.duration_ms);
        add(window, FIXATION_DISPERSION, metrics.dispersion);
        add(window, FIXATION_DRIFT, metrics.amplitude);
        window->scalars[FIXATION_RATE] += 1000 / window->span_ms;
        window->scalars[FIXATION_SHARE] += metrics.duration_ms / window->span_ms;
        window->scalars[FIXATION_AGE] = age_ms(window->track, run);
        if (metrics.duration_ms >= longest_ms) {
            longest_ms = metrics.duration_ms;
            window->scalars[LONGEST_FIXATION_X] = metrics.x;
            window->scalars[LONGEST_FIXATION_Y] = metrics.y;
        }
    }
}

static void measure_saccades(GazeWindow *window)
{
    g_autoptr(GArray) runs = ivt_saccades(window->track);
    for (size_t i = 0; i < runs->len; i++) {
        GazeRun run = g_array_index(runs, GazeRun, i);
        GazeMetrics metrics = gaze_metrics(window->track, run, true);
        add(window, SACCADE_DURATION, metrics.duration_ms);
        add(window, SACCADE_AMPLITUDE, metrics.amplitude);
        add(window, SACCADE_PEAK_SPEED, metrics.peak_speed);
        add(window, SACCADE_DX, metrics.dx);
        add(window, SACCADE_DY, metrics.dy);
        window->scalars[SACCADE_RATE] += 1000 / window->span_ms;
        window->scalars[SACCADE_SHARE] += metrics.duration_ms / window->span_ms;
        window->scalars[SACCADE_AGE] = age_ms(window->track, run);
        window->scalars[LANDING_X] = window->track->points[run.end - 1].x;
        window->scalars[LANDING_Y] = window->track->points[run.end - 1].y;
    }
}

static float as_feature(double value)
{
    return fabs(value) <= FLT_MAX ? (float)value : 0;
}

/* Reorders `values`. */
static void write_statistics(double *values, size_t count, float statistics[STATISTICS])
{
    if (count == 0)
        return;
    double sum = 0;
    double min = values[0];
    double max = values[0];
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        min = MIN(min, values[i]);
        max = MAX(max, values[i]);
    }
    double mean = sum / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    statistics[MEAN] = as_feature(mean);
    statistics[SD] = as_feature(sqrt(squares / (double)count));
    statistics[MINIMUM] = as_feature(min);
    statistics[MAXIMUM] = as_feature(max);
    statistics[LAST] = as_feature(values[count - 1]);
    statistics[MEDIAN] = as_feature(gsl_stats_median(values, 1, count));
}

/* Each position is that of the latest point that is old enough, or else of the first point. */
static void write_trail(const GazeTrack *track, float *trail)
{
    size_t end = track->count;
    for (size_t i = 0; i < G_N_ELEMENTS(trail_ms); i++) {
        while (end > 1 && age_ms(track, (GazeRun){0, end}) + track->interval_ms / 4 < trail_ms[i])
            end--;
        trail[2 * i] = as_feature(track->points[end - 1].x);
        trail[2 * i + 1] = as_feature(track->points[end - 1].y);
    }
}

void gaze_features(const Event *events, size_t count, double px_per_degree,
                   float features[GAZE_FEATURES])
{
    memset(features, 0, GAZE_FEATURES * sizeof *features);
    /* Times count from the first gaze sample, so that no other event can affect their rounding. */
    for (; count > 0 && events->kind != EVENT_GAZE; count--)
        events++;
    g_auto(GazeTrack) raw = gaze_track_read(events, count, (ScreenBounds){0}, px_per_degree);
    if (raw.count == 0)
        return;
    g_auto(GazeTrack) track = gaze_track_median(&raw, PAPER_MEDIAN_RADIUS_MS);
    g_autofree double *values = g_new(double, track.count *SERIES);
    GazeWindow window = {.track = &track,
                         .span_ms = gaze_duration_ms(&track, (GazeRun){0, track.count}),
                         .values = values};
    measure_samples(&window);
    measure_cloud(&window);
    measure_fixations(&window);
    measure_saccades(&window);
    for (Series series = 0; series < SERIES; series++)
        write_statistics(values_of(&window, series), window.counts[series],
                         features + (size_t)series * STATISTICS);
    write_trail(&track, features + FIRST_OF_TRAIL);
    for (Scalar scalar = 0; scalar < SCALARS; scalar++)
        features[FIRST_SCALAR + scalar] = as_feature(window.scalars[scalar]);
}

SmallString gaze_feature_name(size_t index)
{
    g_assert(index < GAZE_FEATURES);
    if (index >= FIRST_SCALAR)
        return small_printf("%s", scalar_names[index - FIRST_SCALAR]);
    if (index >= FIRST_OF_TRAIL)
        return small_printf("trail_%c_%d", "xy"[(index - FIRST_OF_TRAIL) % 2],
                            trail_ms[(index - FIRST_OF_TRAIL) / 2]);
    return small_printf("%s_%s", series_names[index / STATISTICS],
                        statistic_names[index % STATISTICS]);
}

size_t basic_gaze_feature(size_t index)
{
    static const Statistic kept[] = {MEAN, SD, MAXIMUM, LAST};
    G_STATIC_ASSERT((SACCADE_DX - FIXATION_DURATION) * G_N_ELEMENTS(kept) == BASIC_GAZE_FEATURES);
    return (FIXATION_DURATION + index / G_N_ELEMENTS(kept)) * STATISTICS +
           kept[index % G_N_ELEMENTS(kept)];
}

void basic_gaze_features(const Event *events, size_t count, double px_per_degree,
                         float features[BASIC_GAZE_FEATURES])
{
    float all[GAZE_FEATURES];
    gaze_features(events, count, px_per_degree, all);
    for (size_t i = 0; i < BASIC_GAZE_FEATURES; i++)
        features[i] = all[basic_gaze_feature(i)];
}
