/* The options shared by the commands that use a language model: summarise, forecast and tune. */
#pragma once

#include "analysis/summaries/llm_summaries.h"
#include "commands/handler.h"

extern const Option context_option, subgoals_option, served_model_option, requests_option,
    tokens_option, timeout_option;
#define SERVER_OPTIONS                                                                             \
    &served_model_option, &requests_option, &tokens_option, &timeout_option, &reveal_option

/* `with` is a URL, a model, or an adapter for summaries. The caller frees the generator. */
TextGenerator *generator_from_options(const CommandContext *context, const char *with,
                                      GError **error);

/* Ensures that every session has a summary, and then rewrites the sub-goals as --subgoals says. */
bool subgoals_from_options(CommandContext *context, GError **error);
/* Adds a note for each kind of session that was split or skipped. `what` is "summary" or "sub-
 * goals". */
void note_summary_counts(Result *result, SummaryCounts counts, const char *what);
