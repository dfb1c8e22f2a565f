/* `export` without a command: the sessions themselves, to be imported again or read elsewhere. */
#pragma once

#include "commands/handler.h"

bool export_sessions(CommandContext *context, const char *path, GError **error);
