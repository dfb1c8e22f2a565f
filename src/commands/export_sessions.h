/* `export` without a command: the sessions themselves, to be imported again or read elsewhere. */
#pragma once

#include "commands/call.h"

bool export_sessions(Call *call, const char *path, GError **error);
