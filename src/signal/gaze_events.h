/* Gaze event detection: classifies a track (see gaze_track.h) into fixations, smooth pursuit,
 * saccades, blinks and gaps. Every detector costs O(points). */
#pragma once

#include "signal/gaze_metrics.h"

#define GAZE_DETECTORS "peaks idt idt-paper ivt"

#define MIN_SACCADE_DEGREES 0.3 /* degrees */

enum { MIN_BLINK_MS = 50, MAX_BLINK_MS = 700 }; /* any other loss of the gaze is a gap */

/* In the order of GAZE_DETECTORS. */
typedef enum {
    DETECTOR_PEAKS, /* adaptive velocity thresholds; see gaze_peaks.h. It alone finds pursuit. */
    DETECTOR_IDT,   /* these three have fixed thresholds; see gaze_thresholds.h */
    DETECTOR_PAPER_IDT,
    DETECTOR_IVT,
} GazeDetector;

typedef enum __attribute__((packed)) {
    GAZE_FIXATION,
    GAZE_PURSUIT, /* smooth pursuit */
    GAZE_SACCADE,
    GAZE_PSO, /* post-saccadic oscillation */
    GAZE_BLINK,
    GAZE_GAP,     /* tracking lost, too briefly or too long for a blink */
    GAZE_UNKNOWN, /* never the kind of an event */
} GazeKind;

typedef struct {
    GazeKind kind;
    double start_ms, end_ms; /* of its first and last sample, on the track's clock */
    size_t first, last;      /* the timeline's events that it spans */
    GazeMetrics metrics;     /* for a blink or a gap, all but the duration is NaN */
} GazeEvent;

/* An array of GazeEvent, in order and without overlaps, that the caller frees. Pass an
 * unfiltered track, since each detector has its own filter. Some points may belong to no event. */
GArray *gaze_detect_events(const GazeTrack *track, GazeDetector detector);

/* For detectors, whose `kinds` have one for each point: the points from `first` that are of its
 * kind, up to any break. Empty at the end of the track. */
GazeRun gaze_run_of_kind(const GazeTrack *track, const GazeKind *kinds, size_t first);
void gaze_mark_run(GazeKind *kinds, GazeRun run, GazeKind kind);

/* The detector with a name from GAZE_DETECTORS; DETECTOR_PEAKS for any other name. */
GazeDetector gaze_detector_named(const char *name);
const char *gaze_detector_name(GazeDetector detector);
/* The kind's name in CSV and JSON. */
const char *gaze_kind_name(GazeKind kind);
