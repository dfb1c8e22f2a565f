/* What `forecast` shares with `tune`. */
#pragma once

#include "commands/authors.h"
#include "prediction/choices.h"

enum { USUAL_CANDIDATES = 10 };

extern const Option known_option, candidates_option, summaries_option;

/* The study's crossings, which learn from the sessions that --known chooses or else from `known`.
 * Fails if there is none. */
Crossroads *call_crossroads(Call *call, const Selection *known, size_t candidates, uint64_t step,
                            GError **error);
/* `with` is none, rules, or what call_author() takes. */
bool call_summarise_pasts(Call *call, Crossroads *crossroads, const char *with, GError **error);
