/* A CHART_STRIPS as numbers: each row's route as runs of one action. Each action has a colour, by
 * its number, and a short code, so that a strip can be read without colour too. */
#pragma once

#include "data/table.h"
#include "util/string_table.h"

typedef struct {
    uint32_t action;
    uint32_t repeats;
} StripRun;

typedef struct {
    StringTable *names; /* of the actions, in order of first appearance */
    StringTable *codes; /* by the same numbers: "CF" for "Create Fine" */
    GPtrArray *rows;    /* of GArray of StripRun */
} StripChart;

/* Reads every row. The caller frees the result. */
StripChart *strip_chart_read(const Table *table);
void strip_chart_free(StripChart *strips);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StripChart, strip_chart_free)

/* "CF", or "CF×3". */
SmallString strip_run_text(const StripChart *strips, StripRun run);
/* "+12": the steps from run number `first` on, for which there is no room. */
SmallString strip_rest_text(const GArray *runs, size_t first);
