/* Comparisons across machines: --shard, and merge. */
#pragma once

#include "analysis/recognition/experiment.h"
#include "commands/handler.h"

extern const Option shard_option, output_option;
#define SHARD_OPTIONS &shard_option, &output_option, &replace_option

/* What --shard says, or else ALL_FITS. Fails now if its file could not be written later. */
bool call_shard(CommandContext *context, Shard *shard, GError **error);
/* Writes its file, once the experiment has run. */
bool shard_finish(CommandContext *context, const Experiment *experiment, Shard shard,
                  GError **error);
