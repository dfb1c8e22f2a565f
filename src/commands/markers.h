/* What a linear model of the study goes by. */
#pragma once

#include "analysis/plan.h"
#include "analysis/task_model.h"
#include "commands/call.h"

/* Adds a table of the activities and traits with the most weight for each task. */
bool markers_table(Call *call, const Plan *plan, const TaskModel *model, GError **error);
