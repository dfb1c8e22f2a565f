/* What `forecast` shares with `tune`. */
#pragma once

#include "analysis/forecast/multiple_choice.h"
#include "commands/llm_options.h"

enum { DEFAULT_CANDIDATES = 10 };

extern const Option known_option, candidates_option, summaries_option;

/* The study's crossings, which learn from the sessions that --known chooses or else from `known`.
 * Fails if there is none. */
NextElementDataset *next_elements_from_options(CommandContext *context, const Selection *known,
                                               size_t candidates, uint64_t step, GError **error);
/* `with` is none, rules, or what generator_from_options() takes. */
bool summarise_histories(CommandContext *context, NextElementDataset *points, const char *with,
                         GError **error);
