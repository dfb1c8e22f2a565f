/* A fitted recogniser of either kind, with the atoms, tasks and vocabulary that it needs to label
 * the sessions of any workspace. It comes from a fold (see fold.h) or from task_model_unpack(), and
 * the caller frees it. */
#pragma once

#include "analysis/recognition/linear_recogniser.h"
#include "analysis/recognition/transformer_recogniser.h"
#include "analysis/recognition/windower.h"
#include "ml/probabilities.h"

typedef struct {
    Modality modality;
    size_t window; /* in atoms */
    StringTable *atoms, *tasks;
    Vocabulary *vocabulary;
    LinearRecogniser *linear; /* either this or `network` is set */
    TransformerRecogniser *network;
    /* These two are set only in a model that the user saves. */
    char *label;               /* the key whose values `tasks` are, or NULL for the task itself */
    StringTable *participants; /* digests of the names of those it was fitted on; may be empty */
} TaskModel;

/* The prediction for one window. Tasks are numbered as in the model. */
typedef struct {
    const Session *session;
    uint32_t first_atom;
    uint32_t fold, truth; /* only in a cross-validation; `truth` is the labelled task */
    uint32_t predicted;   /* the most probable task, from this window alone */
    float confidence;     /* the probability of `predicted` */
    uint32_t smoothed;    /* the same, from this window and earlier ones of its session */
} WindowPrediction;

/* Copies the atoms and the tasks, and takes the vocabulary. The caller then sets the recogniser. */
TaskModel *task_model_new(Modality modality, size_t window, const StringTable *atoms,
                          const StringTable *tasks, Vocabulary *vocabulary);
void task_model_free(TaskModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskModel, task_model_free)

/* Records what a final model was fitted on: the sessions of `predictions`, an array of
 * WindowPrediction, with their values of `label` (which may be NULL) as tasks. */
void task_model_set_origin(TaskModel *model, const char *label, const GArray *predictions);

bool task_model_was_fitted_on(const TaskModel *model, const char *participant);

/* In the layout of serialize.h. The caller frees it. */
GBytes *task_model_pack(const TaskModel *model);
/* From that layout, or that of legacy_format.h. NULL if the blob is damaged or too new. */
TaskModel *task_model_unpack(Value blob);

/* A row of each task's probability for each window. The caller frees it. */
float *task_model_predict_proba(const TaskModel *model, const WindowSet *windows, DeviceSpec spec,
                                const Job *job, GError **error);
/* Fills in `predicted`, `confidence` and `smoothed` in an array of WindowPrediction, from a row of
 * probabilities for each. The windows must be in order. Smoothing multiplies the probabilities of a
 * window and of up to `past` windows before it. */
void window_predictions_decide(GArray *predictions, const float *probabilities, size_t task_count,
                               size_t past);

typedef struct {
    const Session *session;
    uint32_t task; /* the one predicted most often; in a tie, the first to reach that count */
    size_t windows, agreeing; /* in the session, and how many of them predict `task` */
} SessionVote;

/* The majority vote of each session's windows: an array of SessionVote that the caller frees. */
GArray *window_predictions_vote(const GArray *predictions, size_t task_count);

/* The share of the atoms in the corpus's windows that the model does not know; 0 if there are none.
 */
double task_model_unknown_share(const TaskModel *model, const Corpus *corpus);
/* Labels every full window of `corpus`, which is the study's in the model's modality. Returns an
 * array of WindowPrediction, which the caller frees. */
GArray *task_model_apply(const TaskModel *model, const Study *study, const Corpus *corpus,
                         size_t past, GError **error);
