/* The configuration of one cross-validation of task recognition: everything that decides its
 * outcome, besides the sessions. It is a plain value, which owns nothing. The defaults are in the
 * option table (commands/recognition_options.c), but for the two here that depend on the data. */
#pragma once

#include "analysis/recognition/features.h"
#include "analysis/recognition/transformer_recogniser.h"
#include "analysis/study.h"

typedef enum { RECOGNISER_LINEAR, RECOGNISER_TRANSFORMER } RecogniserKind;

typedef struct {
    RecogniserKind model;
    Modality modality;
    size_t window;          /* in atoms */
    size_t merges;          /* of byte pair encoding; 0 for bare atoms and for an autoencoder */
    FeatureGroups features; /* only for the linear model */
    /* Only for the Transformer. Each fold replaces the seed of its training. */
    TransformerRecogniserConfig network;
    size_t folds; /* there are fewer if there are fewer participants */
    /* Leave each fold's test participants out altogether, and score on the next fold's. This is the
     * inner loop of nested model selection. */
    bool validating;
    double train_fraction; /* of the training windows that is used, for a learning curve */
    bool shuffled;         /* permute the labels among the sessions, to show what chance gives */
    uint64_t seed;
} RecognitionConfig;

/* "linear" or "transformer". */
const char *recognition_config_model_name(const RecognitionConfig *config);
/* "none", "bpe-K" or "ae-N". */
SmallString recognition_config_encoding(const RecognitionConfig *config);
/* The reverse. False for any other name. */
bool recognition_config_set_encoding(RecognitionConfig *config, const char *name);
/* The configured feature groups, less those that the modality or the model cannot have. */
FeatureGroups recognition_config_features(const RecognitionConfig *config);

/* Canonical text with every setting that matters, in the form of options of `recognise`. It is the
 * key of the stored folds, so its form never changes. The caller frees it. */
char *recognition_config_options(const RecognitionConfig *config);

enum { WINDOW_SIZES = 3 };

/* The WINDOW_SIZES sizes that a sweep compares, ascending. All but those of actions are the sizes
 * of the published method. */
const size_t *standard_windows(Modality modality);
/* The longest standard window that at least half of the labelled sessions fill. */
size_t recognition_default_window(const Selection *selection, Modality modality);
/* The name of the modality with the most events in labelled sessions, or NULL if they have none. */
const char *recognition_default_modality(const Selection *selection);
