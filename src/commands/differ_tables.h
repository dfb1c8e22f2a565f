/* The tables of `differ`: the tests, their sentences, the post hoc tests, and the chart of each
 * participant's values. */
#pragma once

#include "analysis/measures/group_design.h"
#include "analysis/recognition/group_comparison.h"
#include "commands/handler.h"

typedef struct {
    const CommandContext *context;
    const GroupDesign *design;
    const char *const *groups; /* as the user wrote them */
    const char *const *names;  /* the same, without a key that all of them share */
} Comparison;

/* The main table, with a row for each VariableTest. */
Table *add_test_table(const Comparison *comparison, const GArray *tests);
/* Adds to it a row for a test of two groups' F1 scores. */
void add_f1_row(const Comparison *comparison, Table *table, const char *name, GroupTest result);

/* The other tables, for the tests that are `chosen` (const VariableTest *). */
void add_detail_tables(const Comparison *comparison, const GPtrArray *chosen, bool are_corrected);
