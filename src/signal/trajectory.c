#include "signal/trajectory.h"

#include "signal/idt.h"

#include <math.h>

bool trajectory_read(const Timeline *timeline, Frame screen, Trajectory *trajectory)
{
    g_autofree Sample *samples = g_new(Sample, timeline->count + 1);
    size_t count = 0;
    for (const Event *event = timeline->events; event < timeline->events + timeline->count; event++)
        if (event_channel(event->kind) == CHANNEL_MOUSE && !isnan(event->x + event->y))
            samples[count++] = (Sample){event->time_us, frame_across(screen, event->x),
                                        frame_down(screen, event->y)};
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
        Sample from = samples[next - 1];
        Sample to = samples[next];
        double way = to.time_us > from.time_us
                         ? (time - (double)(from.time_us - samples[0].time_us)) /
                               (double)(to.time_us - from.time_us)
                         : 1;
        trajectory->x[point] = (float)(from.x + way * (to.x - from.x));
        trajectory->y[point] = (float)(from.y + way * (to.y - from.y));
    }
    return true;
}

double trajectory_distance(const Trajectory *a, const Trajectory *b)
{
    double sum = 0;
    for (size_t i = 0; i < TRAJECTORY_POINTS; i++) {
        float across = a->x[i] - b->x[i];
        float down = a->y[i] - b->y[i];
        sum += sqrtf(across * across + down * down);
    }
    return sum / TRAJECTORY_POINTS;
}
