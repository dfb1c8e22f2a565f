#include "signal/gaze_thresholds.h"

enum {
    PAPER_HZ = 300,
    DISPERSION = 1,                     /* degrees */
    VELOCITY = 10,                      /* degrees a second */
    ACCELERATION = VELOCITY * PAPER_HZ, /* degrees a second squared */
    SHORTEST_SACCADE_MS = 20,
    LONGEST_SACCADE_MS = 200,
};

/* The point that the paper's tracker would have taken before this one, but none before `first`. */
static size_t point_before(const GazeTrack *track, size_t point, size_t first)
{
    size_t stride = MAX(gaze_points_in(track, 1000.0 / PAPER_HZ), 1);
    return point - MIN(stride, point - first);
}

GArray *idt_fixations(const GazeTrack *track)
{
    GArray *fixations = g_array_new(false, false, sizeof(GazeRun));
    for (GazeRun run = {0}; run.end < track->count;) {
        run = (GazeRun){run.end, run.end + 1};
        while (run.end < track->count && !track->points[run.end].resumes &&
               gaze_degrees(track, point_before(track, run.end, run.first), run.end) <= DISPERSION)
            run.end++;
        if (gaze_lasts(track, run, PAPER_SHORTEST_FIXATION_MS))
            g_array_append_val(fixations, run);
    }
    return fixations;
}

static bool is_fast(const GazeTrack *track, size_t point, size_t first)
{
    size_t before = point_before(track, point, first);
    size_t earlier = point_before(track, before, first);
    double speed = gaze_speed(track, before, point);
    return speed > VELOCITY ||
           (earlier < before && fabs(speed - gaze_speed(track, earlier, before)) >
                                    ACCELERATION * gaze_seconds(track, before, point));
}

GArray *ivt_saccades(const GazeTrack *track)
{
    GArray *saccades = g_array_new(false, false, sizeof(GazeRun));
    for (GazeRun whole = gaze_unbroken(track, 0); whole.first < whole.end;
         whole = gaze_unbroken(track, whole.end)) {
        for (GazeRun run = {whole.first, whole.first}; run.end < whole.end;) {
            run = (GazeRun){run.end + 1, run.end + 1};
            while (run.end < whole.end && is_fast(track, run.end, whole.first))
                run.end++;
            if (gaze_lasts(track, run, SHORTEST_SACCADE_MS) &&
                gaze_duration_ms(track, run) <= LONGEST_SACCADE_MS)
                g_array_append_val(saccades, run);
        }
    }
    return saccades;
}
