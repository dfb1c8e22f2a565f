/* split, and `import --split`. */
#pragma once

#include "commands/handler.h"

#define IDLE_LIMITS .min = 0.001, .max = 1e9

/* Splits those of the sessions (const Session *) that are ever idle for longer, all or none, and
 * notes how many. */
bool split_sessions(CommandContext *context, const GPtrArray *sessions, double idle_s,
                    GError **error);
