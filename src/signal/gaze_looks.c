#include "signal/gaze_looks.h"

#define PIECE_MS 40

/* The points of an event, searching from `from` on. */
static GazeRun points_of(const GazeTrack *track, const GazeEvent *event, size_t from)
{
    GazeRun run = {from, from};
    while (track->points[run.first].first < event->first)
        run.first++;
    run.end = run.first + 1;
    while (run.end < track->count && track->points[run.end].last <= event->last)
        run.end++;
    return run;
}

/* Each piece lasts until the next, so that their durations add up to the pursuit's. */
static void add_pieces(GArray *looks, const GazeTrack *track, GazeRun pursuit, bool after_gap)
{
    size_t size = MAX(gaze_points_in(track, PIECE_MS), 1);
    for (size_t first = pursuit.first; first < pursuit.end; first += size) {
        GazeRun piece = {first, MIN(first + size, pursuit.end)};
        GazeMetrics metrics = gaze_metrics(track, piece, false);
        double start_ms = track->points[first].ms;
        Look look = {.kind = GAZE_PURSUIT,
                     .continues = first > pursuit.first,
                     .after_gap = after_gap && first == pursuit.first,
                     .start_ms = start_ms,
                     .end_ms = track->points[piece.end - 1].ms,
                     .duration_ms = piece.end < pursuit.end ? track->points[piece.end].ms - start_ms
                                                            : metrics.duration_ms,
                     .x = metrics.x,
                     .y = metrics.y};
        g_array_append_val(looks, look);
    }
}

GArray *gaze_looks(const GazeTrack *track, const GArray *events)
{
    GArray *looks = g_array_new(false, false, sizeof(Look));
    GazeRun pursuit = {0};
    bool after_gap = false;
    for (size_t i = 0; i < events->len; i++) {
        const GazeEvent *event = &g_array_index(events, GazeEvent, i);
        GazeMetrics metrics = event->metrics;
        if (event->kind == GAZE_FIXATION) {
            Look look = {GAZE_FIXATION,       false,     after_gap, event->start_ms, event->end_ms,
                         metrics.duration_ms, metrics.x, metrics.y};
            g_array_append_val(looks, look);
            after_gap = false;
        } else if (event->kind == GAZE_PURSUIT) {
            pursuit = points_of(track, event, pursuit.end);
            add_pieces(looks, track, pursuit, after_gap);
            after_gap = false;
        } else {
            after_gap |= event->kind == GAZE_GAP && metrics.duration_ms > MAX_BLINK_MS;
        }
    }
    return looks;
}
