/* Models that a workspace keeps by name: recognisers and predictors, which share their names. */
#pragma once

#include "commands/handler.h"

extern const Option from_option, forget_option;

/* Fails at once if --save has no name, or one that a model of another command has. */
bool saved_model_check(const CommandContext *context, GError **error);
/* Under the name that --save gives. `line` is the command that makes it. */
bool saved_model_put(CommandContext *context, const char *line, GBytes *model, GError **error);
/* The one that --apply names, from this workspace or that of --from; `command` must have made it.
 * Fails if its layout is newer than this program's. The caller frees it. */
GBytes *saved_model_get(CommandContext *context, const Command *command, GError **error);
bool saved_model_damaged(const CommandContext *context, GError **error);
/* Does --forget. */
bool saved_model_forget(CommandContext *context, GError **error);
