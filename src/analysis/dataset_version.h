/* Stored experiments belong to a cohort: the sessions that they used. It and they go when one of
 * those sessions changes, and outlive any other change. */
#pragma once

#include "analysis/study.h"

/* Within a write transaction. The cohort is named by the selection's `cohort` if it is only of the
 * `labelled` sessions, and otherwise by its `digest`. */
void dataset_version_open(const Study *study, bool labelled);
