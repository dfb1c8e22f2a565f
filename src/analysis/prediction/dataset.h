/* The data that prediction learns from: each session as a sequence of actions, with features of the
 * gaze before each action.
 *
 * A point is the moment before an action, or after a session's last. A model may know the actions
 * before the point, the same participant's earlier sessions, and gaze up to 100 ms before it.
 *
 * A dataset is either loaded from a study, or built from typed actions by prediction_dataset_new(),
 * prediction_dataset_begin() and prediction_dataset_append(). The caller frees it. */
#pragma once

#include "analysis/study.h"
#include "ml/dense.h"

/* Only points with this many actions before them are trained on or tested. */
enum { PREDICTION_HISTORY = 7 };

/* What is predicted: the next action, or the session's task. */
typedef enum { TARGET_NEXT, TARGET_INTENT, TARGET_COUNT } PredictionTarget;

static inline const char *target_name(PredictionTarget target)
{
    return target == TARGET_NEXT ? "next" : "intent";
}

/* What is known of one sequence besides its actions. */
typedef struct {
    const Session *session; /* NULL for actions that were typed in */
    uint32_t participant;
    uint32_t task; /* or NO_STRING */
    bool has_gaze; /* some gaze sample of the session has a time and is not lost */
} ActionSequence;

typedef struct {
    uint32_t sequence;
    uint32_t at; /* how many of the sequence's actions are known */
} PredictionPoint;

typedef struct {
    StringTable *actions, *tasks, *participants;
    GArray *sessions;     /* of ActionSequence: by participant, and the earliest session first */
    Sequences *sequences; /* the actions of each session */
    char *options;        /* canonical text for all that affected loading, besides the sessions */
    /* These four have a row for each point (see point_row), or are empty without gaze. */
    DenseMatrix gaze;       /* the features of one second of gaze */
    DenseMatrix basic_gaze; /* the baseline's smaller set of features */
    bool *label_leaks;      /* the gaze window reaches the action that is to be predicted */
    float *gaze_delay_ms;   /* from the action before the point to the end of the gaze window */
} PredictionDataset;

typedef struct {
    Modality modality;           /* actions, or the keyboard's strokes and shortcuts */
    const double *px_per_degree; /* for each session of the study; NULL to read no gaze */
    /* Take the second of gaze that is centred on the previous action, as the published method does,
     * and not the second that ends 100 ms before the point. */
    bool centred;
    /* If set, these actions keep their numbers. Otherwise actions are numbered by name. */
    const StringTable *actions;
    /* If set, this session is cut after `stop_step` events, and loading ends with it. */
    const Session *stop;
    uint64_t stop_step;
} PredictionDatasetConfig;

/* Reads all the events of the study's sessions. Gaze takes about 600 bytes for each action. */
PredictionDataset *prediction_dataset_load(const Study *study,
                                           const PredictionDatasetConfig *config, GError **error);
void prediction_dataset_free(PredictionDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PredictionDataset, prediction_dataset_free)

/* An empty dataset of one participant, in which `actions` keep their numbers. */
PredictionDataset *prediction_dataset_new(const StringTable *actions);
/* Starts a sequence. */
void prediction_dataset_begin(PredictionDataset *dataset);
/* Adds an action to the last sequence. */
void prediction_dataset_append(PredictionDataset *dataset, const char *action);

/* Fails with ERROR_NO_DATA, saying what to change, unless the points have two different labels. */
bool prediction_dataset_check(const PredictionDataset *dataset, PredictionTarget target,
                              GError **error);

/* How many participants have a sequence with both gaze and a point. */
size_t prediction_dataset_gaze_participants(const PredictionDataset *dataset,
                                            PredictionTarget target);
size_t prediction_dataset_points_without_gaze(const PredictionDataset *dataset,
                                              PredictionTarget target);
void prediction_dataset_drop_gaze(PredictionDataset *dataset);

static inline const ActionSequence *action_sequence_at(const PredictionDataset *dataset,
                                                       size_t index)
{
    return &g_array_index(dataset->sessions, ActionSequence, index);
}

static inline bool sequence_has_gaze(const PredictionDataset *dataset, size_t index)
{
    return dataset->gaze.values && action_sequence_at(dataset, index)->has_gaze;
}

/* The point after the last action of the last sequence. */
static inline PredictionPoint prediction_dataset_end(const PredictionDataset *dataset)
{
    uint32_t last = dataset->sessions->len - 1;
    return (PredictionPoint){last, (uint32_t)sequence_length(dataset->sequences, last)};
}

/* The point's row in the gaze matrices. A sequence has one more point than it has actions. */
static inline size_t point_row(const PredictionDataset *dataset, PredictionPoint point)
{
    return dataset->sequences->starts[point.sequence] + point.sequence + point.at;
}

static inline const StringTable *prediction_dataset_classes(const PredictionDataset *dataset,
                                                            PredictionTarget target)
{
    return target == TARGET_NEXT ? dataset->actions : dataset->tasks;
}

/* The action that follows the point, or the session's task. */
static inline uint32_t point_label(const PredictionDataset *dataset, PredictionTarget target,
                                   PredictionPoint point)
{
    return target == TARGET_NEXT ? sequence_at(dataset->sequences, point.sequence)[point.at]
                                 : action_sequence_at(dataset, point.sequence)->task;
}

/* How many points of a sequence have a label, and PREDICTION_HISTORY actions before them. */
size_t sequence_point_count(const PredictionDataset *dataset, PredictionTarget target,
                            size_t index);
/* Those points of the sequences that are `chosen` (all if that is NULL), in order: an array of
 * PredictionPoint that the caller frees. */
GArray *prediction_dataset_points(const PredictionDataset *dataset, PredictionTarget target,
                                  const bool *chosen);
/* The same with another number of actions before them. Gaze is known only at the usual points. */
GArray *prediction_dataset_points_after(uint32_t history, const PredictionDataset *dataset,
                                        PredictionTarget target, const bool *chosen);
/* Thins an array in place to at most `limit` evenly spread points, and returns it. */
GArray *points_subsample(GArray *points, size_t limit);
