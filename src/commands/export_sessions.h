/* `export` without a command: writes every event of the selected sessions, unmasked, in the
 * native format (data/native_format.h). It holds one session in memory at a time. */
#pragma once

#include "commands/handler.h"

/* The extension of `path` chooses CSV, JSON Lines or XES. */
bool export_sessions(CommandContext *context, const char *path, GError **error);
