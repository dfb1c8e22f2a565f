/* A fitted recogniser with all that it needs to label the sessions of any workspace. */
#pragma once

#include "analysis/corpus.h"
#include "learn/recogniser.h"

typedef struct {
    Modality modality;
    size_t window; /* in atoms */
    Names *atoms, *tasks;
    Recogniser *recogniser;
} TaskModel;

/* What was made of one window. */
typedef struct {
    const Session *session;
    uint32_t first_atom;
    uint32_t fold, truth; /* only in a cross-validation */
    Guess guess;
} Prediction;

/* Copies the names. The recogniser is for the caller to set. */
TaskModel *task_model_new(Modality modality, size_t window, const Names *atoms, const Names *tasks);
void task_model_free(TaskModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskModel, task_model_free)

GBytes *task_model_pack(const TaskModel *model);
/* NULL if the bytes are not a model. */
TaskModel *task_model_unpack(Value blob);

/* An array of Prediction for each full window of the study's sessions; the caller frees it. */
GArray *task_model_apply(const TaskModel *model, const Study *study, GError **error);
