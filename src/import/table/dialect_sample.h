/* A dialect's sample lines, which test it. */
#pragma once

#include "import/table/dialect.h"
#include "util/job.h"

/* Fails unless the sample, among all the dialects, is taken for this one's and gives the events
 * that it lists. Without a sample the error is ERROR_NO_DATA. */
bool dialect_check_sample(const Dialect *dialect, const GPtrArray *dialects, Job *job,
                          GError **error);
