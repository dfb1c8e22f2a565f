/* --estimate and --shard, for the commands that cross-validate. A handler reads the shard, makes a
 * Crossval for it, and passes that to crossval_execute(). */
#pragma once

#include "analysis/crossval.h"
#include "commands/handler.h"

extern const Option estimate_option, shard_option, shard_output_option;

#define SHARD_OPTIONS &shard_option, &shard_output_option, &replace_option

/* What --shard says, or else ALL_FITS. Fails now if the shard's file could not be written later. */
bool shard_from_options(CommandContext *context, Shard *shard, GError **error);

/* Runs the missing fits. Under --estimate it only adds a table of how long they would take. Under
 * --shard it then writes the shard's file. */
bool crossval_execute(CommandContext *context, Crossval *crossval, GError **error);

/* False under --estimate and --shard, where crossval_execute() has made the whole result. */
bool crossval_shows_scores(const CommandContext *context);
