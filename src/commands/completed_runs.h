/* Translates between commands and the stored record of completed runs (store/completed_runs.h),
 * from which `report` learns what to include. */
#pragma once

#include "commands/handler.h"
#include "store/completed_runs.h"

/* Records that an analysis has run to its end, unless another command ran it. The settings are
 * those of `canonical` or, if that is NULL, the context's own arguments, options and seed. A
 * comparison also keeps its condition, and counts when `export` ran it. */
bool completed_run_record(CommandContext *context, const Invocation *canonical, GError **error);

/* The command that repeats a run, or NULL if its settings are damaged. The caller frees it. */
Invocation *completed_run_invocation(const CompletedRun *run);

/* A copy of the context's invocation without the global options and those that change something.
 * The caller frees it. */
Invocation *repeatable_invocation(const CommandContext *context);
