/* Finds the columns of a process log as pm4py, bupaR and Disco write it: a table of cases and
 * activities, with a resource, a lifecycle or a time for each transition, and case:X attributes. */
#pragma once

#include "import/table/schema.h"

/* The folded headings of a column of cases. */
#define CASE_HEADINGS "case caseid caseconceptname casekey casenumber trace traceid"

/* Sets `schema->of_cases`, and gives fields to the columns that have a meaning only there. */
void process_columns_choose(TableSchema *schema, const RawRow *sample, size_t count);
