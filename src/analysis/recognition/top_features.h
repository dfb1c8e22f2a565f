/* Explains a linear recogniser: the features with the largest positive weights for each task. */
#pragma once

#include "analysis/recognition/task_model.h"
#include "analysis/vocabulary/lexicon.h"

typedef struct {
    const char *task; /* the model owns the text */
    FeatureGroup group;
    double weight;
    /* The feature in words. Only an activity of the vocabulary has an id. `secret` is set for
     * typing that too few participants share. */
    Activity activity;
} TopFeature;

/* Up to five activities and four other features for each task, the heaviest of each first: an array
 * of TopFeature that the caller frees. `model` must be the final linear model of the study, and
 * `lexicon` the study's own vocabulary for the model's modality, with at least the model's merges.
 */
GArray *top_features(const Study *study, const TaskModel *model, Lexicon *lexicon, GError **error);
