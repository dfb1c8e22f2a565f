/* The changes that `areas` makes: loading a file of areas of interest, and clearing them. Both then
 * bring the sessions' visits up to date, so no selection from before may be used. */
#pragma once

#include "commands/handler.h"

/* Replaces the areas, and keeps the command's DETECTION_OPTIONS with them. A bad file changes
 * nothing. */
bool command_load_areas(CommandContext *context, const char *path, GError **error);
bool command_clear_areas(CommandContext *context, GError **error);
