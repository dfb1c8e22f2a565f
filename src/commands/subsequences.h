/* frequent --gaps: the lists of actions that many sessions hold in order, with anything between. */
#pragma once

#include "commands/handler.h"

bool run_subsequences(CommandContext *context, GError **error);
