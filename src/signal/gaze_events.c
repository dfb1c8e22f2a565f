#include "signal/gaze_events.h"

#include "signal/gaze_peaks.h"
#include "signal/gaze_pursuit.h"
#include "signal/gaze_thresholds.h"

#define MIN_FIXATION_MS 40
#define MAX_BRIDGE_DEGREES 1.0 /* that the gaze may move while lost, within one fixation */
enum { MAX_SACCADE_MS = 200 };

GazeRun gaze_run_of_kind(const GazeTrack *track, const GazeKind *kinds, size_t first)
{
    size_t end = MIN(first + 1, track->count);
    while (end < track->count && kinds[end] == kinds[first] && !track->points[end].after_break)
        end++;
    return (GazeRun){first, end};
}

void gaze_mark_run(GazeKind *kinds, GazeRun run, GazeKind kind)
{
    for (size_t i = run.first; i < run.end; i++)
        kinds[i] = kind;
}

static void mark_runs(GazeKind *kinds, const GArray *runs, GazeKind kind)
{
    for (size_t i = 0; i < runs->len; i++)
        gaze_mark_run(kinds, g_array_index(runs, GazeRun, i), kind);
}

/* For a detector that finds only fixations, marks the short stretches between them as saccades.
 * Each saccade ends on the point that the gaze jumped to. A stretch of under `min_degrees` is
 * drift, and is left unknown. */
static void mark_fixations(const GazeTrack *track, const GArray *fixations, double min_degrees,
                           GazeKind *kinds)
{
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_UNKNOWN;
    mark_runs(kinds, fixations, GAZE_FIXATION);
    for (size_t f = 1; f < fixations->len; f++) {
        GazeRun between = {g_array_index(fixations, GazeRun, f - 1).end,
                           g_array_index(fixations, GazeRun, f).first + 1};
        bool jump = gaze_duration_ms(track, between) <= MAX_SACCADE_MS;
        for (size_t i = between.first; i < between.end; i++)
            jump = jump && !track->points[i].after_break;
        bool drift = gaze_degrees(track, between.first - 1, between.end - 1) < min_degrees;
        for (size_t i = between.first; jump && i < between.end; i++)
            kinds[i] = drift ? GAZE_UNKNOWN : GAZE_SACCADE;
    }
}

static void add_points(GArray *events, const GazeTrack *track, GazeRun run, GazeKind kind)
{
    const GazePoint *first = &track->points[run.first];
    const GazePoint *last = &track->points[run.end - 1];
    bool jumps = kind == GAZE_SACCADE || kind == GAZE_PSO;
    GazeEvent event = {kind,         first->ms,  last->ms,
                       first->first, last->last, gaze_metrics(track, run, jumps)};
    g_array_append_val(events, event);
}

/* Adds a blink or a gap for the time between two points. The tracker may have logged no samples
 * there, so the times are inferred. */
static void add_loss(GArray *events, const GazeTrack *track, size_t before, size_t after)
{
    const GazePoint *from = &track->points[before];
    const GazePoint *to = &track->points[after];
    double margin_ms = fmin(track->interval_ms, (to->ms - from->ms) / 2);
    double duration_ms = to->ms - from->ms - margin_ms;
    GazeEvent event = {
        duration_ms >= MIN_BLINK_MS && duration_ms <= MAX_BLINK_MS ? GAZE_BLINK : GAZE_GAP,
        after > before + 1 && !from[1].after_break ? from[1].ms : from->ms + margin_ms,
        after > before + 1 && !to->after_break ? to[-1].ms : to->ms - margin_ms,
        from->last + 1,
        MAX(to->first - 1, from->last + 1),
        {duration_ms, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    event.end_ms = fmax(event.end_ms, event.start_ms);
    g_array_append_val(events, event);
}

/* Turns each run of points of one kind into an event, and each break into a blink or a gap. */
static GArray *collect_events(const GazeTrack *track, const GazeKind *kinds, double min_fixation_ms)
{
    GArray *events = g_array_new(false, false, sizeof(GazeEvent));
    size_t seen = 0; /* the end of the last run that was not the edge of a blink */
    for (GazeRun run = gaze_run_of_kind(track, kinds, 0); run.first < run.end;
         run = gaze_run_of_kind(track, kinds, run.end)) {
        GazeKind kind = kinds[run.first];
        if (kind == GAZE_BLINK)
            continue;
        if (seen > 0 && (seen < run.first || track->points[run.first].after_break))
            add_loss(events, track, seen - 1, run.first);
        seen = run.end;
        if (kind == GAZE_FIXATION ? gaze_lasts(track, run, min_fixation_ms) : kind != GAZE_UNKNOWN)
            add_points(events, track, run, kind);
    }
    return events;
}

/* Keeps a loss that is too short for a blink from ending a fixation. The two detectors of the
 * intent paper do not do this. */
static GazeTrack bridge_losses(const GazeTrack *track)
{
    return gaze_track_bridge(track, MIN_BLINK_MS, MAX_BRIDGE_DEGREES);
}

static GArray *peaks_events(const GazeTrack *track, GazeKind *kinds)
{
    g_auto(GazeTrack) bridged = bridge_losses(track);
    gaze_peaks_classify(&bridged, kinds);
    gaze_pursuit_classify(&bridged, kinds);
    return collect_events(&bridged, kinds, MIN_FIXATION_MS);
}

/* I-DT counts the start and end of a saccade among the fixations on either side, up to its
 * dispersion threshold. So the amplitude is measured between those fixations' centroids. */
static void measure_between_fixations(GArray *events, double px_per_degree)
{
    for (size_t i = 1; i + 1 < events->len; i++) {
        GazeEvent *event = &g_array_index(events, GazeEvent, i);
        if (event->kind != GAZE_SACCADE)
            continue;
        event->metrics.dx = (event[1].metrics.x - event[-1].metrics.x) / px_per_degree;
        event->metrics.dy = (event[1].metrics.y - event[-1].metrics.y) / px_per_degree;
        event->metrics.amplitude = hypot(event->metrics.dx, event->metrics.dy);
    }
}

static GArray *idt_events(const GazeTrack *track, GazeKind *kinds)
{
    g_auto(GazeTrack) bridged = bridge_losses(track);
    g_auto(GazeTrack) smooth = gaze_track_median(&bridged, PAPER_MEDIAN_RADIUS_MS);
    g_autoptr(GArray) fixations = idt_fixations(&smooth);
    mark_fixations(&smooth, fixations, MIN_SACCADE_DEGREES, kinds);
    GArray *events = collect_events(&smooth, kinds, 0);
    measure_between_fixations(events, track->px_per_degree);
    return events;
}

static GArray *paper_idt_events(const GazeTrack *track, GazeKind *kinds)
{
    g_auto(GazeTrack) smooth = gaze_track_median(track, PAPER_MEDIAN_RADIUS_MS);
    g_autoptr(GArray) fixations = paper_idt_fixations(&smooth);
    mark_fixations(&smooth, fixations, 0, kinds);
    return collect_events(&smooth, kinds, 0);
}

/* I-VT finds saccades, so its fixations are what lies between them. */
static GArray *ivt_events(const GazeTrack *track, GazeKind *kinds)
{
    g_auto(GazeTrack) smooth = gaze_track_median(track, PAPER_MEDIAN_RADIUS_MS);
    g_autoptr(GArray) saccades = ivt_saccades(&smooth);
    for (size_t i = 0; i < track->count; i++)
        kinds[i] = GAZE_FIXATION;
    mark_runs(kinds, saccades, GAZE_SACCADE);
    return collect_events(&smooth, kinds, PAPER_MIN_FIXATION_MS);
}

static const struct {
    const char *name;
    GArray *(*detect)(const GazeTrack *track, GazeKind *kinds); /* scratch, one for each point */
} detectors[] = {
    [DETECTOR_PEAKS] = {"peaks", peaks_events},
    [DETECTOR_IDT] = {"idt", idt_events},
    [DETECTOR_PAPER_IDT] = {"idt-paper", paper_idt_events},
    [DETECTOR_IVT] = {"ivt", ivt_events},
};

GArray *gaze_detect_events(const GazeTrack *track, GazeDetector detector)
{
    g_autofree GazeKind *kinds = g_new0(GazeKind, track->count + 1);
    return detectors[detector].detect(track, kinds);
}

GazeDetector gaze_detector_named(const char *name)
{
    for (GazeDetector detector = 0; detector < G_N_ELEMENTS(detectors); detector++)
        if (g_strcmp0(name, detectors[detector].name) == 0)
            return detector;
    return DETECTOR_PEAKS;
}

const char *gaze_detector_name(GazeDetector detector)
{
    return detectors[detector].name;
}

const char *gaze_kind_name(GazeKind kind)
{
    static const char *const names[] = {"fixation", "pursuit", "saccade", "wobble",
                                        "blink",    "gap",     "unknown"};
    return names[kind];
}
