/* The tables of `predict`. */
#pragma once

#include "analysis/prediction/evaluation.h"
#include "commands/handler.h"

/* Adds the scores of each method and input, their ANOVA and Tukey's test and, under --model, the
 * scores of each fold. The evaluation must have run to its end. */
void prediction_tables(const CommandContext *context, const PredictionEvaluation *evaluation);
