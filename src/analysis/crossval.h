/* Resumable cross-validation, shared by task recognition and the prediction of actions.
 *
 * A Crossval is a list of experiments, such as the configurations of a sweep. An experiment has
 * folds, and training and testing one fold is a fit. Each fit is stored as soon as it ends and is
 * never run again, so an interrupted run resumes, and several machines can share the fits (see
 * crossval_shard.h). This module plans and schedules the fits; CrossvalOps says what a fit does.
 *
 * The order of calls:
 *
 *     crossval_new()
 *     crossval_add_experiment()   for each experiment; then fill in the costs of its missing fits
 *     crossval_estimate()         optional, and cheap
 *     crossval_run()
 *     crossval_free()
 *
 * recognition_crossval_new() and prediction_crossval_new() take the first two steps. */
#pragma once

#include "analysis/study.h"
#include "store/dataset_versions.h"
#include "util/progress.h"

#define NO_FOLD SIZE_MAX /* the final fit, which trains on everyone and tests nobody */

/* The fits are numbered across all experiments, and a shard has every `count`th of them. */
typedef struct {
    size_t index; /* from 1 to `count` */
    size_t count;
} Shard;

#define ALL_FITS ((Shard){1, 1})

typedef struct Crossval Crossval;

typedef struct {
    size_t experiment; /* numbered in the order of adding */
    size_t fold;       /* or NO_FOLD */
} FitId;

/* A fit that is not stored yet. */
typedef struct {
    Crossval *crossval;
    FitId id;
    double cost; /* the estimated seconds on one thread; set by whoever adds the experiment */
    /* Set by crossval_run(): */
    size_t concurrent_fits; /* how many run at the same time, this one included */
    StageShare share;       /* of the progress bar, in proportion to `cost` */
    bool finished;
} Fit;

typedef struct {
    SmallString name; /* for the progress bar */
    GArray *missing;  /* of Fit: those of the shard that are not stored */
    bool sequential;  /* each fit uses all the threads, so the fits run one at a time */
    double speedup;   /* the fits' total cost divided by their expected wall-clock time */
} Experiment;

/* One kind of cross-validation. `data` is what crossval_new() was given. */
typedef struct {
    const char *kind; /* names it in shard files, so it never changes */
    DatasetScope scope;
    bool (*is_stored)(void *data, FitId fit);
    /* Loads what an experiment's fits share, before the first of them runs. It may begin stages of
     * its own. May be NULL. */
    bool (*prepare)(void *data, size_t experiment, GError **error);
    /* Trains, tests and stores one fit, on any thread. It may touch the workspace only between
     * fit_begin_store() and fit_commit(). */
    bool (*run)(void *data, Fit *fit, GError **error);
    /* Copy a stored fit into the fields of a shard file, and back into a workspace. `sessions` is
     * from dataset_version_sessions(). `unpack` returns false if the fields are damaged. */
    void (*pack)(void *data, FitId fit, const GPtrArray *sessions, GVariantDict *fields);
    bool (*unpack)(const Study *study, const GPtrArray *sessions, GVariant *fields);
    void (*free)(void *data);
} CrossvalOps;

struct Crossval {
    const Study *study;
    const CrossvalOps *ops;
    void *data;
    Shard shard;
    GPtrArray *experiments; /* of Experiment */
    GArray *fits;           /* of FitId: all of the shard, stored or not */
    size_t fits_in_all_shards;
    /* If this is set, crossval_run() first says how long it will take, and then this sentence. */
    const char *advice;
    GMutex mutex;  /* guards the workspace and `error` while fits run */
    GError *error; /* of the first fit that failed */
};

/* Takes `data`. The study must outlive the result. */
Crossval *crossval_new(const Study *study, const CrossvalOps *ops, void *data, Shard shard);
void crossval_free(Crossval *crossval);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crossval, crossval_free)

/* Adds a fit for each fold, and one for NO_FOLD if `final_fit` is set, and finds which of them are
 * missing. The crossval owns the result, whose defaults suit fits that run side by side. */
Experiment *crossval_add_experiment(Crossval *crossval, const char *name, size_t folds,
                                    bool final_fit);
/* How many threads can really run at once. */
size_t crossval_cores(const Crossval *crossval);

typedef struct {
    size_t fits, stored; /* in the shard, and how many of them are done already */
    double seconds;      /* that the others should take */
} CrossvalEstimate;

CrossvalEstimate crossval_estimate(const Crossval *crossval);

/* Runs the missing fits, one experiment after another, and stops at the first failure. */
bool crossval_run(Crossval *crossval, GError **error);

/* For CrossvalOps.run: */

/* Where to report what fraction of the fit is done. */
Progress fit_progress(Fit *fit);
/* Locks the workspace, begins a write transaction and adds the dataset version. If that succeeds,
 * fit_commit() must follow. */
bool fit_begin_store(Fit *fit, GError **error);
bool fit_commit(Fit *fit, GError **error);
