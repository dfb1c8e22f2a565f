/* The command `split`, whose work `import --split` shares. */
#pragma once

#include "commands/handler.h"

/* The range of an Option that gives an idle time, in seconds. */
#define IDLE_LIMITS .min = 0.001, .max = 1e9

/* Splits each of the sessions (const Session *) at its gaps of over `idle_s` seconds, in one
 * transaction, and adds a note that says how many were split. */
bool split_sessions(CommandContext *context, const GPtrArray *sessions, double idle_s,
                    GError **error);
