/* A trial as tables: methods by input, and then their tests or, for one method, its folds. */
#pragma once

#include "commands/call.h"
#include "prediction/trial.h"

void prediction_tables(const Call *call, Aim aim, const Trial *trial);
