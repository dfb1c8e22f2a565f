/* The options of `goals` that change them: --rename, --merge and --split. */
#pragma once

#include "commands/handler.h"
#include "store/goals.h"

extern const Option rename_goal_option, merge_goals_option, split_goal_option;

bool wants_goal_edit(const CommandContext *context);
/* Edits the goals (uint32_t) that the arguments name, in their order and without repeats. */
bool edit_goals(CommandContext *context, const GoalTable *table, const GArray *goals,
                GError **error);

/* A cell that lists the sessions of the goal with this name. */
Value goal_sessions_link(const CommandContext *context, Table *table, const char *name);
/* The same for those that meet any one condition. */
Value sessions_link(const CommandContext *context, Table *table, const char *term);
