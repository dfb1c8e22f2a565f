/* The table `completed_runs`: which analyses have been run to their end, so that a report can
 * include them. A run is identified by its sessions, its kind and its settings, in any order.
 *
 * A run is forgotten with its dataset version (see dataset_versions.h). One that has no version is
 * forgotten whenever any session changes, and so is a group comparison, which reads attributes. */
#pragma once

#include "store/dataset_versions.h"

typedef enum {
    RUN_RECOGNITION,
    RUN_ENCODING_COMPARISON,
    RUN_LEARNING_CURVE,
    RUN_GROUP_COMPARISON,
    RUN_PREDICTION,
    RUN_SYNONYMS,
    RUN_KINDS,
} RunKind;

typedef struct {
    char *name;  /* may repeat, and the order of the repeats matters */
    char *value; /* empty for a switch */
} RunSetting;

typedef struct {
    RunKind kind;
    GArray *settings; /* of RunSetting */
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
