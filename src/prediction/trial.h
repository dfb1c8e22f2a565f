/* Cross-validates prediction, with folds by participant. Each fold's scores are stored as it ends,
 * so a run that is stopped goes on from there. */
#pragma once

#include "prediction/ensemble.h"

enum { TOPS = 3 };

/* Of one method and source in one fold. */
typedef struct {
    uint64_t points;   /* 0 where there is no such score */
    double tops[TOPS]; /* how often the truth is the first guess, in the first two, in the first
                          three */
    double seconds;    /* of fitting */
    ForestSize size;   /* of the forest, if the source has just one */
    double weight;     /* of gaze */
} FoldScore;

typedef struct {
    size_t folds;
    FoldScore (*scores)[METHODS][SOURCES]; /* for each fold */
    GPtrArray *participants;               /* of GString: each fold's */
    size_t points, classes;
    Methods methods; /* those asked for that the data allows */
} Trial;

/* If the trails have gaze, two participants must, and only sessions with gaze are tested.
 * `folds` is at most; `key` says what else besides the recipe the trails rest on. Fails with
 * ERROR_NO_DATA, saying what to change, if there is too little to learn from. */
Trial *trial_run(const Study *study, const Trails *trails, const EnsembleRecipe *recipe,
                 size_t folds, const char *key, GError **error);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* Fails as trial_run() does, unless some point has a truth that another could differ from. */
bool trails_can_teach(const Trails *trails, Aim aim, GError **error);
