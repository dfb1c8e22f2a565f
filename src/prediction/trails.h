/* Sessions as sequences of actions, with the gaze before each: all that prediction reads.
 *
 * A point is the moment before an action, or after a session's last. What is known there is the
 * actions before it, the same participant's earlier sessions, and gaze up to 100 ms before it. */
#pragma once

#include "analysis/study.h"
#include "learn/dense.h"

enum { HISTORY = 7 }; /* actions before a point that is learnt from or tested */

typedef enum { AIM_NEXT, AIM_INTENT, AIMS } Aim;

static inline const char *aim_name(Aim aim)
{
    return aim == AIM_NEXT ? "next" : "intent";
}

typedef struct {
    const Session *session; /* NULL for actions that were typed in */
    uint32_t person;
    uint32_t task; /* or NO_NAME */
    bool has_gaze; /* some sample of it has a time and is not lost */
} Trail;

typedef struct {
    uint32_t trail;
    uint32_t at; /* how many of its actions are known */
} Point;

typedef struct {
    Names *actions, *tasks, *people;
    GArray *all;          /* of Trail: each person's together, the earliest first */
    Sequences *sequences; /* one for each */
    /* A row for each point, unless no session has gaze. */
    Dense gaze, basic_gaze;
    bool *overrun;    /* the point's window of gaze takes in the action that follows */
    float *waited_ms; /* from the action before the point to the end of that window */
} Trails;

typedef struct {
    Modality modality;           /* actions, or the keyboard's strokes and shortcuts */
    const double *px_per_degree; /* for each session of the study; NULL to read no gaze */
    /* As in the paper, a point's gaze is the second centred on the action before it, and not the
     * second that ends 100 ms before the point. */
    bool centred;
    const Names *actions; /* if set, these keep their numbers; otherwise all are in byte order */
    /* If set, this session ends at that step, and is its participant's last. */
    const Session *stop;
    uint64_t stop_step;
} TrailReading;

Trails *trails_read(const Study *study, const TrailReading *reading, GError **error);
/* One person's, with no trail yet. */
Trails *trails_new(const Names *actions);
void trails_free(Trails *trails);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trails, trails_free)

/* How many participants have gaze in a trail with a point. */
size_t trails_people_seen(const Trails *trails, Aim aim);
void trails_forget_gaze(Trails *trails);

/* For those of trails_new(): starts a trail, and adds to the last. */
void trails_begin(Trails *trails);
void trails_append(Trails *trails, const char *action);

static inline const Trail *trail_at(const Trails *trails, size_t index)
{
    return &g_array_index(trails->all, Trail, index);
}

static inline bool trail_has_gaze(const Trails *trails, size_t index)
{
    return trails->gaze.cells && trail_at(trails, index)->has_gaze;
}

static inline Point trails_end(const Trails *trails)
{
    return (Point){trails->all->len - 1,
                   (uint32_t)sequence_length(trails->sequences, trails->all->len - 1)};
}

/* Its row of gaze. */
static inline size_t point_row(const Trails *trails, Point point)
{
    return trails->sequences->starts[point.trail] + point.trail + point.at;
}

static inline const Names *trails_classes(const Trails *trails, Aim aim)
{
    return aim == AIM_NEXT ? trails->actions : trails->tasks;
}

/* The action that follows, or the session's task. */
static inline uint32_t point_truth(const Trails *trails, Aim aim, Point point)
{
    return aim == AIM_NEXT ? sequence_at(trails->sequences, point.trail)[point.at]
                           : trail_at(trails, point.trail)->task;
}

/* The points with at least `history` actions before them and a truth, in order, in the trails that
 * are `chosen` (all if NULL). An array of Point that the caller frees. */
GArray *trails_points(const Trails *trails, Aim aim, size_t history, const bool *chosen);
/* Keeps about `most` points, evenly spread, and returns the array. */
GArray *points_thin(GArray *points, size_t most);
