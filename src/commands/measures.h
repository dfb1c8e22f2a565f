/* The table columns of the typing and pointing measures, for the commands that list and test them.
 */
#pragma once

#include "analysis/measures/measures.h"
#include "commands/arguments.h"

/* By Measure. */
extern const Column measure_columns[MEASURES];
