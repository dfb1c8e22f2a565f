/* Segments: chosen sessions of an action log, listed by variant. They borrow the log. */
#pragma once

#include "journeys/action_log.h"

#define NO_SEGMENT UINT32_MAX

/* Some of a variant's sessions. */
typedef struct {
    const Variant *variant;
    const uint32_t *members; /* rising */
    uint32_t count;
} VariantSessions;

typedef struct {
    const ActionLog *log;
    const VariantSessions *variants; /* none is empty */
    size_t variant_count, sessions;
} Segment;

typedef struct {
    Segment *items;
    size_t count;
    VariantSessions *variants; /* of all the segments */
    uint32_t *members;         /* the same, or NULL */
} Segments;

/* `segment_of` has, for each session id below the log's limit, a number below `count` or
 * NO_SEGMENT. If it is NULL, all sessions form one segment. The caller frees the result. */
Segments *segments_new(const ActionLog *log, const uint32_t *segment_of, size_t count);
void segments_free(Segments *segments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segments, segments_free)

/* The number of its sessions that have any step. */
size_t segment_active_sessions(const Segment *segment);
