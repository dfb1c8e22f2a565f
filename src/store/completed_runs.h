/* The table `completed_runs`: which analyses have been run to their end, so that a report can
 * include them. A run is identified by its sessions, its kind and its settings, in any order.
 *
 * A run is forgotten with its dataset version (see dataset_versions.h). One that has no version is
 * forgotten whenever any session changes, and so is a comparison, which reads attributes. */
#pragma once

#include "store/dataset_versions.h"

typedef enum {
    RUN_RECOGNITION,
    RUN_ENCODING_COMPARISON,
    RUN_LEARNING_CURVE,
    RUN_PREDICTION,
    RUN_SYNONYMS,
    RUN_GROUP_COMPARISON, /* from here on they are comparisons */
    RUN_ACTIVITY_COMPARISON,
    RUN_TRAJECTORY_COMPARISON,
    RUN_KINDS,
} RunKind;

static inline bool run_kind_is_comparison(RunKind kind)
{
    return kind >= RUN_GROUP_COMPARISON;
}

typedef struct {
    char *name;  /* may repeat, and the order of the repeats matters */
    char *value; /* empty for a switch */
} RunSetting;

typedef struct {
    RunKind kind;
    GArray *settings; /* of RunSetting */
    char *selection;  /* the digest of its sessions, if it was loaded */
} CompletedRun;

CompletedRun *completed_run_new(RunKind kind);
void completed_run_free(CompletedRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompletedRun, completed_run_free)

/* Copies both strings. */
void completed_run_add_setting(CompletedRun *run, const char *name, const char *value);

/* Sorts the run's settings and, unless the run is known, stores it in a transaction of its own. */
bool completed_run_store(Workspace *workspace, const Selection *selection, CompletedRun *run,
                         GError **error);
/* The runs on these sessions, oldest first: an array of CompletedRun * that the caller frees. */
GPtrArray *completed_runs_load(Workspace *workspace, const Selection *selection);
/* The same for the comparisons on any sessions. */
GPtrArray *completed_comparisons_load(Workspace *workspace);
