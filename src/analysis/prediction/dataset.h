/* Sessions as sequences of actions, with the gaze before each: all that prediction reads.
 *
 * A point is the moment before an action, or after a session's last. What is known there is the
 * actions before it, the same participant's earlier sessions, and gaze up to 100 ms before it. */
#pragma once

#include "analysis/study.h"
#include "ml/dense.h"

enum { PREDICTION_HISTORY = 7 }; /* actions before a point that is learnt from or tested */

typedef enum { TARGET_NEXT, TARGET_INTENT, TARGET_COUNT } PredictionTarget;

static inline const char *target_name(PredictionTarget target)
{
    return target == TARGET_NEXT ? "next" : "intent";
}

typedef struct {
    const Session *session; /* NULL for actions that were typed in */
    uint32_t participant;
    uint32_t task; /* or NO_STRING */
    bool has_gaze; /* some sample of it has a time and is not lost */
} ActionSequence;

typedef struct {
    uint32_t sequence;
    uint32_t at; /* how many of its actions are known */
} PredictionPoint;

typedef struct {
    StringTable *actions, *tasks, *participants;
    GArray *sessions;     /* of ActionSequence: each person's together, the earliest first */
    Sequences *sequences; /* one for each */
    /* A row for each point, unless no session has gaze. */
    DenseMatrix gaze, basic_gaze;
    bool *label_leaks;    /* the point's window of gaze takes in the action that follows */
    float *gaze_delay_ms; /* from the action before the point to the end of that window */
} PredictionDataset;

typedef struct {
    Modality modality;           /* actions, or the keyboard's strokes and shortcuts */
    const double *px_per_degree; /* for each session of the study; NULL to read no gaze */
    /* As in the paper, a point's gaze is the second centred on the action before it, and not the
     * second that ends 100 ms before the point. */
    bool centred;
    const StringTable
        *actions; /* if set, these keep their numbers; otherwise all are in byte order */
    /* If set, this session ends at that step, and is its participant's last. */
    const Session *stop;
    uint64_t stop_step;
} PredictionDatasetConfig;

PredictionDataset *prediction_dataset_load(const Study *study,
                                           const PredictionDatasetConfig *dataset_config,
                                           GError **error);
/* One person's, with no trail yet. */
PredictionDataset *prediction_dataset_new(const StringTable *actions);
void prediction_dataset_free(PredictionDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PredictionDataset, prediction_dataset_free)

/* How many participants have gaze in a trail with a point. */
size_t prediction_dataset_gaze_participants(const PredictionDataset *dataset,
                                            PredictionTarget target);
void prediction_dataset_drop_gaze(PredictionDataset *dataset);

/* For those of prediction_dataset_new(): starts a trail, and adds to the last. */
void prediction_dataset_begin(PredictionDataset *dataset);
void prediction_dataset_append(PredictionDataset *dataset, const char *action);

static inline const ActionSequence *action_sequence_at(const PredictionDataset *dataset,
                                                       size_t index)
{
    return &g_array_index(dataset->sessions, ActionSequence, index);
}

static inline bool sequence_has_gaze(const PredictionDataset *dataset, size_t index)
{
    return dataset->gaze.values && action_sequence_at(dataset, index)->has_gaze;
}

static inline PredictionPoint prediction_dataset_end(const PredictionDataset *dataset)
{
    return (PredictionPoint){
        dataset->sessions->len - 1,
        (uint32_t)sequence_length(dataset->sequences, dataset->sessions->len - 1)};
}

/* Its row of gaze. */
static inline size_t point_row(const PredictionDataset *dataset, PredictionPoint point)
{
    return dataset->sequences->starts[point.sequence] + point.sequence + point.at;
}

static inline const StringTable *prediction_dataset_classes(const PredictionDataset *dataset,
                                                            PredictionTarget target)
{
    return target == TARGET_NEXT ? dataset->actions : dataset->tasks;
}

/* The action that follows, or the session's task. */
static inline uint32_t point_label(const PredictionDataset *dataset, PredictionTarget target,
                                   PredictionPoint point)
{
    return target == TARGET_NEXT ? sequence_at(dataset->sequences, point.sequence)[point.at]
                                 : action_sequence_at(dataset, point.sequence)->task;
}

/* The points with at least `history` actions before them and a truth, in order, in the trails that
 * are `chosen` (all if NULL). An array of PredictionPoint that the caller frees. */
GArray *prediction_dataset_points(const PredictionDataset *dataset, PredictionTarget target,
                                  size_t history, const bool *chosen);
/* Keeps about `most` points, evenly spread, and returns the array. */
GArray *points_subsample(GArray *points, size_t limit);
