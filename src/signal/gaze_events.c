#include "signal/gaze_events.h"

#include "signal/gaze_peaks.h"
#include "signal/gaze_thresholds.h"

#define SHORTEST_FIXATION_MS 40
enum { SHORTEST_BLINK_MS = 50, LONGEST_BLINK_MS = 700, LONGEST_JUMP_MS = 200 };

static void mark_runs(GazeKind *kinds, const GArray *runs, GazeKind kind)
{
    for (size_t r = 0; r < runs->len; r++) {
        GazeRun run = g_array_index(runs, GazeRun, r);
        for (size_t i = run.first; i < run.end; i++)
            kinds[i] = kind;
    }
}

/* Its saccades are the short ways from one fixation to the next. Each ends on the point that the
 * gaze jumped to. */
static void idt_mark_kinds(const GazeTrack *track, GazeKind *kinds)
{
    g_autoptr(GArray) fixations = idt_fixations(track);
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_UNKNOWN;
    mark_runs(kinds, fixations, GAZE_FIXATION);
    for (size_t f = 1; f < fixations->len; f++) {
        GazeRun way = {g_array_index(fixations, GazeRun, f - 1).end,
                       g_array_index(fixations, GazeRun, f).first + 1};
        bool jump = gaze_duration_ms(track, way) <= LONGEST_JUMP_MS;
        for (size_t i = way.first; i < way.end; i++)
            jump = jump && !track->points[i].resumes;
        for (size_t i = way.first; jump && i < way.end; i++)
            kinds[i] = GAZE_SACCADE;
    }
}

/* Its fixations are the rests between saccades. */
static void ivt_mark_kinds(const GazeTrack *track, GazeKind *kinds)
{
    g_autoptr(GArray) saccades = ivt_saccades(track);
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_FIXATION;
    mark_runs(kinds, saccades, GAZE_SACCADE);
}

static void add_points(GArray *events, const GazeTrack *track, GazeRun run, GazeKind kind)
{
    const GazePoint *first = &track->points[run.first];
    const GazePoint *last = &track->points[run.end - 1];
    GazeEvent event = {kind,         first->ms,  last->ms,
                       first->first, last->last, gaze_shape(track, run, kind != GAZE_FIXATION)};
    g_array_append_val(events, event);
}

/* All that lies between two points. Its samples may be absent, so their times are inferred. */
static void add_loss(GArray *events, const GazeTrack *track, size_t before, size_t after)
{
    const GazePoint *from = &track->points[before];
    const GazePoint *to = &track->points[after];
    double margin_ms = fmin(track->interval_ms, (to->ms - from->ms) / 2);
    double duration_ms = to->ms - from->ms - margin_ms;
    GazeEvent event = {
        duration_ms >= SHORTEST_BLINK_MS && duration_ms <= LONGEST_BLINK_MS ? GAZE_BLINK : GAZE_GAP,
        after > before + 1 && !from[1].resumes ? from[1].ms : from->ms + margin_ms,
        after > before + 1 && !to->resumes ? to[-1].ms : to->ms - margin_ms,
        from->last + 1,
        MAX(to->first - 1, from->last + 1),
        {duration_ms, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    event.end_ms = fmax(event.end_ms, event.start_ms);
    g_array_append_val(events, event);
}

static GArray *gather(const GazeTrack *track, const GazeKind *kinds, double shortest_fixation_ms)
{
    GArray *events = g_array_new(false, false, sizeof(GazeEvent));
    size_t seen = 0; /* the end of the last run that was no edge of a blink */
    for (GazeRun run = {0}; run.end < track->count;) {
        run = (GazeRun){run.end, run.end + 1};
        GazeKind kind = kinds[run.first];
        while (run.end < track->count && kinds[run.end] == kind && !track->points[run.end].resumes)
            run.end++;
        if (kind == GAZE_BLINK)
            continue;
        if (seen > 0 && (seen < run.first || track->points[run.first].resumes))
            add_loss(events, track, seen - 1, run.first);
        seen = run.end;
        if (kind == GAZE_FIXATION ? gaze_lasts(track, run, shortest_fixation_ms)
                                  : kind != GAZE_UNKNOWN)
            add_points(events, track, run, kind);
    }
    return events;
}

GArray *gaze_events(const GazeTrack *track, GazeDetector detector)
{
    g_autofree GazeKind *kinds = g_new0(GazeKind, track->count + 1);
    if (detector == DETECTOR_PEAKS) {
        peaks_mark(track, kinds);
        return gather(track, kinds, SHORTEST_FIXATION_MS);
    }
    g_auto(GazeTrack) smooth = gaze_track_median(track, PAPER_MEDIAN_REACH_MS);
    (detector == DETECTOR_IDT ? idt_mark_kinds : ivt_mark_kinds)(&smooth, kinds);
    return gather(&smooth, kinds, detector == DETECTOR_IDT ? 0 : PAPER_SHORTEST_FIXATION_MS);
}

GazeDetector gaze_detector_named(const char *name)
{
    return g_strcmp0(name, "idt") == 0   ? DETECTOR_IDT
           : g_strcmp0(name, "ivt") == 0 ? DETECTOR_IVT
                                         : DETECTOR_PEAKS;
}

const char *gaze_kind_name(GazeKind kind)
{
    static const char *const names[] = {"fixation", "saccade", "wobble", "blink", "gap", "unknown"};
    return names[kind];
}
