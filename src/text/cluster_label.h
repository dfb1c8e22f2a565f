/* Labels a cluster of summaries with a phrase extracted from one of them. */
#pragma once

#include "util/error.h"

/* The clause, from any of the summaries, whose words the most summaries share. The caller frees
 * it. */
char *cluster_label(const char *const *summaries, size_t count);
