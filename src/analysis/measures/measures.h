/* The typing and pointing measures of signal/measures.h, summed over groups of a study's sessions.
 * Nothing is cached: every event of those sessions is read. */
#pragma once

#include "analysis/study.h"
#include "signal/measures.h"

/* `values` names the group of each session of the study, or is NULL for a session to leave out.
 * Adds the distinct names to `groups` in order of appearance, and returns the sums of each. Fails
 * if the job is cancelled. The caller frees the array. */
MeasureSums *measures_by_group(const Study *study, const char *const *values, StringTable *groups,
                               GError **error);
