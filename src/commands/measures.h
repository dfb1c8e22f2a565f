/* Typing and pointing measures, for the commands that list and compare them. */
#pragma once

#include "commands/values.h"
#include "signal/measures.h"

extern const Column measure_columns[MEASURES];

/* `values` has one for each session of the study, or NULL to leave it out. Adds the distinct ones
 * to `groups` as they come, and returns a tally for each, which the caller frees. */
MeasureTally *measures_by(const Study *study, const char *const *values, Names *groups,
                          GError **error);
