/* What a linear model of the study goes by. */
#pragma once

#include "analysis/recognition/config.h"
#include "analysis/recognition/task_model.h"
#include "commands/handler.h"

/* Adds a table of the activities and traits with the most weight for each task. */
bool top_features_table(CommandContext *context, const RecognitionConfig *config,
                        const TaskModel *model, GError **error);
