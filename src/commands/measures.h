/* Typing and pointing measures, for the commands that list and compare them. */
#pragma once

#include "commands/arguments.h"
#include "signal/measures.h"

extern const Column measure_columns[MEASURES];

/* `values` has one for each session of the study, or NULL to leave it out. Adds the distinct ones
 * to `groups` as they come, and returns a tally for each, which the caller frees. */
MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error);
