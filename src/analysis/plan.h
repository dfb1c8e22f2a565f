/* Everything that decides the outcome of one cross-validation. */
#pragma once

#include "base/text.h"
#include "lexicon/traits.h"
#include "nets/network_recogniser.h"

typedef enum { MODEL_LINEAR, MODEL_TRANSFORMER } ModelKind;

typedef struct {
    ModelKind model;
    Modality modality;
    size_t window;
    size_t merges;        /* 0 for bare atoms, or an autoencoder's codes */
    Families features;    /* of a linear model */
    NetworkRecipe recipe; /* of a Transformer; its training's seed is set for each fold */
    size_t folds;         /* at most */
    /* Each fold leaves its test participants out altogether, and is scored on the next fold's. That
     * is for choosing settings without looking at the test. */
    bool validating;
    double share;  /* of the training windows that is used */
    bool shuffled; /* the sessions swap labels at random, to show what chance gives */
    uint64_t seed;
} Plan;

/* The defaults, less the modality and the window. */
Plan plan_default(void);

const char *plan_model_name(const Plan *plan);
/* "none", "bpe-K" or "ae-N"; and the reverse. */
Short plan_encoding(const Plan *plan);
bool plan_set_encoding(Plan *plan, const char *name);
/* The features that mean something in its modality. */
Families plan_features(const Plan *plan);

/* The plan as options of `recognise`, which also names it in the workspace. The caller frees it. */
char *plan_options(const Plan *plan);
