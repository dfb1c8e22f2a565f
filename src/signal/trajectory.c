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

bool trajectory_read(const Timeline *timeline, ScreenBounds screen, Trajectory *trajectory)
{
    g_autofree PositionSample *samples = g_new(PositionSample, timeline->count + 1);
    size_t count = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count; event++)
        if (event_channel(event->kind) == CHANNEL_MOUSE && !isnan(event->x + event->y))
            samples[count++] =
                (PositionSample){event->time_us, screen_normalise_x(screen, event->x),
                                 screen_normalise_y(screen, event->y)};
    if (count < 2)
        return false;
    bool timed =
        samples[count - 1].time_us != NO_TIME && samples[count - 1].time_us > samples[0].time_us;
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
        /* Many loggers write nothing while the mouse rests. After a long gap, it has been moving
         * only for the usual interval. */
        double gap = (double)(to.time_us - from.time_us);
        double moving = gap > MIN_REST_INTERVALS * usual ? usual : gap;
        double left = (double)(to.time_us - samples[0].time_us) - time;
        double fraction = gap > 0 ? fmax(0, 1 - left / moving) : 1;
        trajectory->x[point] = (float)(from.x + fraction * (to.x - from.x));
        trajectory->y[point] = (float)(from.y + fraction * (to.y - from.y));
    }
    return true;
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
