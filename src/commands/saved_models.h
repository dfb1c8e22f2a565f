/* --save, --apply, --from and --forget: the models that a workspace keeps by name. Recognisers and
 * predictors share one set of names.
 *
 * To save, call saved_model_check() before the long work and saved_model_put() after it. */
#pragma once

#include "commands/handler.h"

extern const Option from_option, forget_option;

/* Fails if --save is given and its name is empty or belongs to another command's model, or the
 * workspace cannot be written. */
bool saved_model_check(const CommandContext *context, GError **error);
/* Saves a model under the name of --save. `line` is the command line that made the model. */
bool saved_model_put(CommandContext *context, const char *line, GBytes *model, GError **error);
/* The model that --apply names, from this workspace or that of --from. Fails unless `command` made
 * it, or if its layout is newer than this program's. The caller frees the bytes. */
GBytes *saved_model_get(CommandContext *context, const Command *command, GError **error);
/* Fails, saying that the model of --apply is damaged. */
bool saved_model_damaged(const CommandContext *context, GError **error);
/* Deletes the model that --forget names. */
bool saved_model_forget(CommandContext *context, GError **error);
