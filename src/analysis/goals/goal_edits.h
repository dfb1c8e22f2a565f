/* Renames, merges and splits goals. An edit labels every session of the goals (see store/goals.h),
 * as one entry of the undo log, in a transaction of its own. */
#pragma once

#include "analysis/goals/goals.h"

/* Some sessions and the name that they are to have. */
typedef struct {
    char *name;
    GArray *sessions; /* of int64_t */
} GoalEdit;

/* These return an array of GoalEdit, which the caller frees. */

/* Gives one name to all the goals whose entry in `chosen` is true. Fails if another goal has it, or
 * if it cannot be a name. */
GArray *goal_edits_of_naming(const GoalTable *table, const bool *chosen, const char *name,
                             GError **error);
/* Cuts a goal in two, and names the parts. */
GArray *goal_edits_of_split(const Study *study, const GoalTable *table, uint32_t goal,
                            SearchMode mode, GError **error);

/* `command` is what `undo` will call the change. */
bool goal_edits_apply(const Study *study, const GArray *edits, const char *command, GError **error);
