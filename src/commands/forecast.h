/* The options and steps that `forecast` shares with `tune --for forecasts`. */
#pragma once

#include "analysis/forecast/multiple_choice.h"
#include "commands/llm_options.h"

#define SUMMARISER_NAMES "none|rules|MODEL|ADAPTER|URL"

extern const Option known_option, candidates_option;

/* The study's examples, which the caller frees; fails if there are none. The known sessions are
 * those that --known chooses, or else the config's, or all if it has none. */
NextElementDataset *next_elements_from_options(CommandContext *context, NextElementConfig config,
                                               GError **error);
/* Summarises the history of each example. `with` is one of SUMMARISER_NAMES. */
bool summarise_histories(CommandContext *context, NextElementDataset *points, const char *with,
                         GError **error);
