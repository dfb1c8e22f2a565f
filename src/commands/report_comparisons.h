/* The report's section of the comparisons that the user has run. */
#pragma once

#include "commands/report_writer.h"

/* Repeats each `differ`, `compare` and `trajectories` whose sessions are all in the report, under
 * the condition that it was run with. */
void report_add_comparisons(Report *report);
