#include "signal/trajectory.h"

#include "signal/idt.h"

#include <math.h>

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
    for (size_t point = 0, next = 1; point < TRAJECTORY_POINTS; point++) {
        double time = span * (double)point / (TRAJECTORY_POINTS - 1);
        while (next + 1 < count && (double)(samples[next].time_us - samples[0].time_us) <= time)
            next++;
        PositionSample from = samples[next - 1];
        PositionSample to = samples[next];
        double fraction = to.time_us > from.time_us
                              ? (time - (double)(from.time_us - samples[0].time_us)) /
                                    (double)(to.time_us - from.time_us)
                              : 1;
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
