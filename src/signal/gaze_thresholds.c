#include "signal/gaze_thresholds.h"

#include "signal/idt.h"

enum {
    PAPER_HZ = 300,
    DISPERSION = 1,                     /* degrees */
    VELOCITY = 10,                      /* degrees a second */
    ACCELERATION = VELOCITY * PAPER_HZ, /* degrees a second squared */
    MIN_SACCADE_MS = 20,
    MAX_SACCADE_MS = 200,
};

GArray *idt_fixations(const GazeTrack *track)
{
    g_autofree PositionSample *samples = g_new(PositionSample, track->count + 1);
    for (size_t i = 0; i < track->count; i++) {
        const GazePoint *point = &track->points[i];
        samples[i] = (PositionSample){llround(1000 * point->ms), point->x, point->y};
    }
    const int64_t duration_us = llround(1000 * (PAPER_MIN_FIXATION_MS - TIMESTAMP_ROUNDING_MS));
    GArray *fixations = g_array_new(false, false, sizeof(GazeRun));
    for (GazeRun whole = gaze_unbroken_run(track, 0); whole.first < whole.end;
         whole = gaze_unbroken_run(track, whole.end)) {
        g_autoptr(GArray) found = idt_find(samples + whole.first, whole.end - whole.first,
                                           duration_us, DISPERSION * track->px_per_degree);
        for (size_t i = 0; i < found->len; i++) {
            SampleRange range = g_array_index(found, SampleRange, i);
            g_array_append_vals(fixations,
                                &(GazeRun){whole.first + range.first, whole.first + range.end}, 1);
        }
    }
    return fixations;
}

/* The point that a 300 Hz tracker would have sampled before `point`, but none before `first`. */
static size_t point_before(const GazeTrack *track, size_t point, size_t first)
{
    size_t stride = MAX(gaze_points_in(track, 1000.0 / PAPER_HZ), 1);
    return point - MIN(stride, point - first);
}

GArray *paper_idt_fixations(const GazeTrack *track)
{
    GArray *fixations = g_array_new(false, false, sizeof(GazeRun));
    for (GazeRun run = {0}; run.end < track->count;) {
        run = (GazeRun){run.end, run.end + 1};
        while (run.end < track->count && !track->points[run.end].after_break &&
               gaze_degrees(track, point_before(track, run.end, run.first), run.end) <= DISPERSION)
            run.end++;
        if (gaze_lasts(track, run, PAPER_MIN_FIXATION_MS))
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
    for (GazeRun whole = gaze_unbroken_run(track, 0); whole.first < whole.end;
         whole = gaze_unbroken_run(track, whole.end)) {
        for (GazeRun run = {whole.first, whole.first}; run.end < whole.end;) {
            run = (GazeRun){run.end + 1, run.end + 1};
            while (run.end < whole.end && is_fast(track, run.end, whole.first))
                run.end++;
            if (gaze_lasts(track, run, MIN_SACCADE_MS) &&
                gaze_duration_ms(track, run) <= MAX_SACCADE_MS)
                g_array_append_val(saccades, run);
        }
    }
    return saccades;
}
