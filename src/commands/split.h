/* split, and `import --split`. */
#pragma once

#include "commands/call.h"

#define IDLE_LIMITS .least = 0.001, .most = 1e9

/* Splits those of the sessions (const Session *) that are ever idle for longer, all or none, and
 * notes how many. */
bool split_sessions(Call *call, const GPtrArray *sessions, double idle_s, GError **error);
