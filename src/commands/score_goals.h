/* `score goals` and `score synonyms`: the goals that are found against the true ones. */
#pragma once

#include "commands/handler.h"

bool score_goals(CommandContext *context, GError **error);
bool score_synonyms(CommandContext *context, GError **error);
