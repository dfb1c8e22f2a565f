/* A trial as tables: methods by input, and then their tests or, for one method, its folds. */
#pragma once

#include "analysis/prediction/evaluation.h"
#include "commands/handler.h"

void prediction_tables(const CommandContext *context, PredictionTarget target,
                       const PredictionResult *evaluation);
