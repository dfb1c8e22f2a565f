/* A gaze track as fixations, saccades, blinks and gaps. */
#pragma once

#include "signal/gaze_metrics.h"

#define GAZE_DETECTORS "peaks idt idt-paper ivt"

#define MIN_SACCADE_DEGREES 0.3 /* degrees */

typedef enum { DETECTOR_PEAKS, DETECTOR_IDT, DETECTOR_PAPER_IDT, DETECTOR_IVT } GazeDetector;

typedef enum __attribute__((packed)) {
    GAZE_FIXATION,
    GAZE_SACCADE,
    GAZE_PSO, /* the post-saccadic oscillation */
    GAZE_BLINK,
    GAZE_GAP,     /* a loss too short or too long for a blink */
    GAZE_UNKNOWN, /* never the kind of an event */
} GazeKind;

typedef struct {
    GazeKind kind;
    double start_ms, end_ms; /* of its first and last sample, on the track's clock */
    size_t first, last;      /* the timeline's events that it spans */
    GazeMetrics shape;       /* for a blink or a gap, all but the duration is NaN */
} GazeEvent;

/* An array of GazeEvent, in order and apart, that the caller frees. The track is unfiltered. Some
 * points may belong to no event. */
GArray *gaze_detect_events(const GazeTrack *track, GazeDetector detector);

/* The first, unless the name is that of another. */
GazeDetector gaze_detector_named(const char *name);
const char *gaze_kind_name(GazeKind kind);
