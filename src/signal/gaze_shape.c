#include "signal/gaze_shape.h"

GazeShape gaze_shape(const GazeTrack *track, GazeRun run, bool movement)
{
    size_t origin = run.first - (movement && !track->points[run.first].resumes);
    const GazePoint *from = &track->points[origin];
    const GazePoint *to = &track->points[run.end - 1];
    GazeShape shape = {.duration_ms = gaze_duration_ms(track, run),
                       .across = (to->x - from->x) / track->px_per_degree,
                       .down = (to->y - from->y) / track->px_per_degree,
                       .amplitude = gaze_degrees(track, origin, run.end - 1)};
    GazePoint least = *to;
    GazePoint most = *to;
    for (size_t i = run.first; i < run.end; i++) {
        const GazePoint *point = &track->points[i];
        shape.x += point->x;
        shape.y += point->y;
        least.x = MIN(least.x, point->x);
        least.y = MIN(least.y, point->y);
        most.x = MAX(most.x, point->x);
        most.y = MAX(most.y, point->y);
        if (i > origin)
            shape.peak_speed = fmax(shape.peak_speed, gaze_speed(track, i - 1, i));
    }
    shape.x /= (double)(run.end - run.first);
    shape.y /= (double)(run.end - run.first);
    shape.dispersion = (most.x - least.x + most.y - least.y) / track->px_per_degree;
    return shape;
}
