/* What `goals`, `synonyms` and `score` share: how routes are to be grouped. */
#pragma once

#include "analysis/goals/span_groups.h"
#include "commands/search_options.h"

/* Reads --by, --model and any --threshold. No encoder is loaded for a workspace that needs none.
 * The caller releases the lease. */
bool grouping_from_options(CommandContext *context, GroupingConfig *config, CacheLease *encoder,
                           GError **error);
/* "similarity 0.35 by both". */
SmallString grouping_title(const char *by, double threshold);
/* Lets a screen step --threshold up and down from the one that was used. */
void add_threshold_cycle(Result *result, double threshold);
