/* The options and steps that `forecast` shares with `tune --for forecasts`. */
#pragma once

#include "analysis/forecast/multiple_choice.h"
#include "commands/llm_options.h"

#define SUMMARISER_NAMES "none|rules|MODEL|ADAPTER|URL"

extern const Option known_option, candidates_option;

/* The study's examples, which the caller frees; fails if there are none. Candidates come from the
 * sessions that --known chooses, or else from `known`, or from all sessions if that is NULL. See
 * NextElementConfig for `step`. */
NextElementDataset *next_elements_from_options(CommandContext *context, const Selection *known,
                                               size_t candidates, uint64_t step, GError **error);
/* Summarises the history of each example. `with` is one of SUMMARISER_NAMES. */
bool summarise_histories(CommandContext *context, NextElementDataset *points, const char *with,
                         GError **error);
