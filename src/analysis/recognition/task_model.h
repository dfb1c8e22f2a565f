/* A fitted recogniser of either kind, with all that it needs to label any workspace's sessions. */
#pragma once

#include "analysis/recognition/linear_recogniser.h"
#include "analysis/recognition/transformer_recogniser.h"
#include "analysis/recognition/windower.h"

typedef struct {
    Modality modality;
    size_t window; /* in atoms */
    StringTable *atoms, *tasks;
    Vocabulary *vocabulary;
    LinearRecogniser *linear; /* one of these two is set */
    TransformerRecogniser *network;
} TaskModel;

/* What was made of one window. */
typedef struct {
    const Session *session;
    uint32_t first_atom;
    uint32_t fold, truth; /* only in a cross-validation */
    uint32_t predicted;   /* a task, from this window alone */
    float confidence;     /* its probability */
    uint32_t smoothed;    /* a task, from this window and those before it in its session */
} WindowPrediction;

/* Copies the names and takes the vocabulary. The recogniser is for the caller to set. */
TaskModel *task_model_new(Modality modality, size_t window, const StringTable *atoms,
                          const StringTable *tasks, Vocabulary *vocabulary);
void task_model_free(TaskModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskModel, task_model_free)

/* In the layout of serialize.h. The caller frees it. */
GBytes *task_model_pack(const TaskModel *model);
/* From that layout or the unversioned one. NULL if the blob is damaged, or of a newer version. */
TaskModel *task_model_unpack(Value blob);

/* A row of each task's probability for each window. The caller frees it. */
float *task_model_predict_proba(const TaskModel *model, const WindowSet *windows, DeviceSpec venue,
                                const Job *job, GError **error);
/* Fills in the guesses of an array of WindowPrediction, whose windows are in order, from such rows.
 * Smoothing multiplies the probabilities of a window and of up to `past` before it. */
void window_predictions_decide(GArray *predictions, const float *probabilities, size_t task_count,
                               size_t past);

/* An array of WindowPrediction for each full window of the study's sessions; the caller frees it.
 */
GArray *task_model_apply(const TaskModel *model, const Study *study, size_t past, GError **error);
