/* Tests a dialect on its [sample] group, which has some lines of a log and the events that they
 * should give. No workspace is needed. */
#pragma once

#include "import/table/dialect.h"
#include "util/job.h"

/* Fails unless the sample is recognised as this dialect among all the `dialects`, and gives the
 * events that it lists. Without a sample the error is ERROR_NO_DATA. */
bool dialect_check_sample(const Dialect *dialect, const GPtrArray *dialects, Job *job,
                          GError **error);
