#include "signal/trajectory.h"

#include "signal/idt.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { MIN_REST_INTERVALS = 3 };

/* The median of the times between samples, where those are not 0. */
static double usual_interval(const PositionSample *samples, size_t count)
{
    g_autofree double *intervals = g_new(double, count);
    size_t found = 0;
    for (size_t i = 1; i < count; i++)
        if (samples[i].time_us > samples[i - 1].time_us)
            intervals[found++] = (double)(samples[i].time_us - samples[i - 1].time_us);
    return gsl_stats_select(intervals, 1, found, (found - 1) / 2);
}

/* The mouse's positions, as fractions of `screen`. The caller frees them. */
static PositionSample *read_positions(const Timeline *timeline, ScreenBounds screen, size_t *count)
{
    PositionSample *samples = g_new(PositionSample, timeline->count + 1);
    *count = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count; event++)
        if (event_channel(event->kind) == CHANNEL_MOUSE && !isnan(event->x + event->y))
            samples[(*count)++] =
                (PositionSample){event->time_us, screen_normalise_x(screen, event->x),
                                 screen_normalise_y(screen, event->y)};
    return samples;
}

static PositionSample *read_remapped(const Timeline *timeline, size_t *count)
{
    PositionSample *samples = read_positions(timeline, (ScreenBounds){0, 0, 1, 1}, count);
    if (*count == 0)
        return samples;
    PositionSample start = samples[0];
    PositionSample end = samples[*count - 1];
    for (PositionSample *sample = samples; sample < samples + *count; sample++) {
        sample->x = end.x > start.x ? start.x - sample->x : sample->x - start.x;
        sample->y = end.y > start.y ? sample->y - start.y : start.y - sample->y;
    }
    return samples;
}

static bool has_times(const PositionSample *samples, size_t count)
{
    return samples[count - 1].time_us != NO_TIME && samples[count - 1].time_us > samples[0].time_us;
}

/* Many loggers write nothing while the mouse rests. After a long gap, it has been moving only for
 * the usual interval. */
static double time_moving(double gap, double usual)
{
    return gap > MIN_REST_INTERVALS * usual ? usual : gap;
}

static bool normalise_time(PositionSample *samples, size_t count, Trajectory *trajectory)
{
    if (count < 2)
        return false;
    bool timed = has_times(samples, count);
    for (size_t i = 0; !timed && i < count; i++)
        samples[i].time_us = (int64_t)i;
    double span = (double)(samples[count - 1].time_us - samples[0].time_us);
    double usual = usual_interval(samples, count);
    for (size_t point = 0, next = 1; point < TRAJECTORY_POINTS; point++) {
        double time = span * (double)point / (TRAJECTORY_POINTS - 1);
        while (next + 1 < count && (double)(samples[next].time_us - samples[0].time_us) <= time)
            next++;
        PositionSample from = samples[next - 1];
        PositionSample to = samples[next];
        double gap = (double)(to.time_us - from.time_us);
        double moving = time_moving(gap, usual);
        double left = (double)(to.time_us - samples[0].time_us) - time;
        double fraction = gap > 0 ? fmax(0, 1 - left / moving) : 1;
        trajectory->x[point] = (float)(from.x + fraction * (to.x - from.x));
        trajectory->y[point] = (float)(from.y + fraction * (to.y - from.y));
    }
    return true;
}

bool trajectory_read(const Timeline *timeline, ScreenBounds screen, Trajectory *trajectory)
{
    size_t count = 0;
    g_autofree PositionSample *samples = read_positions(timeline, screen, &count);
    return normalise_time(samples, count, trajectory);
}

bool trajectory_read_remapped(const Timeline *timeline, Trajectory *trajectory)
{
    size_t count = 0;
    g_autofree PositionSample *samples = read_remapped(timeline, &count);
    return normalise_time(samples, count, trajectory);
}

double trajectory_distance(const Trajectory *a, const Trajectory *b)
{
    double sum = 0;
    for (size_t i = 0; i < TRAJECTORY_POINTS; i++) {
        float dx = a->x[i] - b->x[i];
        float dy = a->y[i] - b->y[i];
        sum += sqrtf(dx * dx + dy * dy);
    }
    return sum / TRAJECTORY_POINTS;
}

static void measure_shape(const PositionSample *samples, size_t count, TrajectoryMeasures *measures)
{
    PositionSample end = samples[count - 1];
    double length = hypot(end.x, end.y);
    double furthest = 0;
    double area = 0;
    double direction = 0;
    measures->x_flips = 0;
    for (size_t i = 1; i < count; i++) {
        PositionSample from = samples[i - 1];
        PositionSample to = samples[i];
        double deviation = to.x * end.y - to.y * end.x; /* times the length */
        furthest = fabs(deviation) > fabs(furthest) ? deviation : furthest;
        area += (from.x * to.y - to.x * from.y) / 2; /* the shoelace formula */
        measures->x_flips += (to.x - from.x) * direction < 0;
        direction = to.x != from.x ? to.x - from.x : direction;
    }
    measures->mad_px = length > 0 ? furthest / length : NAN;
    measures->auc = length > 0 ? area : NAN;
}

/* Whether the logger sampled the mouse by the clock, and so also while it rested: then most of the
 * time at one position lies between samples no further apart than usual. */
static bool samples_rests(const PositionSample *samples, size_t count, double usual)
{
    double sampled = 0;
    double silent = 0;
    for (size_t i = 1; i < count; i++) {
        double gap = (double)(samples[i].time_us - samples[i - 1].time_us);
        bool is_still = samples[i].x == samples[i - 1].x && samples[i].y == samples[i - 1].y;
        sampled += is_still ? time_moving(gap, usual) : 0;
        silent += gap - time_moving(gap, usual);
    }
    return sampled > silent;
}

static void measure_times(const PositionSample *samples, size_t count, int64_t start_us,
                          TrajectoryMeasures *measures)
{
    double usual = usual_interval(samples, count);
    bool is_polled = samples_rests(samples, count, usual);
    double idle_us = (double)(samples->time_us - start_us);
    double initiation_us = NAN;
    double peak = 0;
    for (size_t i = 1; i < count; i++) {
        double gap = (double)(samples[i].time_us - samples[i - 1].time_us);
        double distance = hypot(samples[i].x - samples[i - 1].x, samples[i].y - samples[i - 1].y);
        double moving = is_polled ? gap : time_moving(gap, usual);
        idle_us += distance > 0 ? gap - moving : gap;
        if (distance > 0 && isnan(initiation_us))
            initiation_us = idle_us;
        if (gap > 0)
            peak = fmax(peak, distance / gap);
    }
    measures->initiation_ms = (isnan(initiation_us) ? idle_us : initiation_us) / 1000;
    measures->idle_ms = idle_us / 1000;
    measures->peak_px_per_s = peak * G_USEC_PER_SEC;
}

TrajectoryMeasures trajectory_measure(const Timeline *timeline)
{
    TrajectoryMeasures measures = {NAN, NAN, NAN, NAN, NAN, NAN};
    size_t count = 0;
    g_autofree PositionSample *samples = read_remapped(timeline, &count);
    if (count < 2)
        return measures;
    measure_shape(samples, count, &measures);
    if (has_times(samples, count))
        measure_times(samples, count, timeline->events->time_us, &measures);
    return measures;
}
