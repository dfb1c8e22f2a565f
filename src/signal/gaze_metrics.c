#include "signal/gaze_metrics.h"

GazeMetrics gaze_metrics(const GazeTrack *track, GazeRun run, bool movement)
{
    size_t origin = run.first - (movement && !track->points[run.first].after_break);
    const GazePoint *from = &track->points[origin];
    const GazePoint *to = &track->points[run.end - 1];
    GazeMetrics metrics = {.duration_ms = gaze_duration_ms(track, run),
                           .dx = (to->x - from->x) / track->px_per_degree,
                           .dy = (to->y - from->y) / track->px_per_degree,
                           .amplitude = gaze_degrees(track, origin, run.end - 1)};
    GazePoint min = *to;
    GazePoint max = *to;
    for (size_t i = run.first; i < run.end; i++) {
        const GazePoint *point = &track->points[i];
        metrics.x += point->x;
        metrics.y += point->y;
        min.x = MIN(min.x, point->x);
        min.y = MIN(min.y, point->y);
        max.x = MAX(max.x, point->x);
        max.y = MAX(max.y, point->y);
        if (i > origin)
            metrics.peak_speed = fmax(metrics.peak_speed, gaze_speed(track, i - 1, i));
    }
    metrics.x /= (double)(run.end - run.first);
    metrics.y /= (double)(run.end - run.first);
    metrics.dispersion = (max.x - min.x + max.y - min.y) / track->px_per_degree;
    return metrics;
}
