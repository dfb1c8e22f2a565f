/* Everything that decides the outcome of one cross-validation. */
#pragma once

#include "analysis/recognition/features.h"
#include "analysis/recognition/transformer_recogniser.h"
#include "util/text.h"

typedef enum { RECOGNISER_LINEAR, RECOGNISER_TRANSFORMER } RecogniserKind;

typedef struct {
    RecogniserKind model;
    Modality modality;
    size_t window;
    size_t merges;          /* 0 for bare atoms, or an autoencoder's codes */
    FeatureGroups features; /* of a linear model */
    TransformerRecogniserConfig
        network;  /* of a Transformer; its training's seed is set for each fold */
    size_t folds; /* at most */
    /* Each fold leaves its test participants out altogether, and is scored on the next fold's. That
     * is for choosing settings without looking at the test. */
    bool validating;
    double train_fraction; /* of the training windows that is used */
    bool shuffled;         /* the sessions swap labels at random, to show what chance gives */
    uint64_t seed;
} RecognitionConfig;

/* The defaults, less the modality and the window. */
RecognitionConfig recognition_config_default(void);

const char *recognition_config_model_name(const RecognitionConfig *config);
/* "none", "bpe-K" or "ae-N"; and the reverse. */
SmallString recognition_config_encoding(const RecognitionConfig *config);
bool recognition_config_set_encoding(RecognitionConfig *config, const char *name);
/* The features that mean something in its modality. */
FeatureGroups recognition_config_features(const RecognitionConfig *config);

/* The plan as options of `recognise`, which also names it in the workspace. The caller frees it. */
char *recognition_config_options(const RecognitionConfig *config);
