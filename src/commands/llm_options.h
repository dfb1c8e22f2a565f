/* The options of the commands that start a language model. */
#pragma once

#include "analysis/summaries/llm_summaries.h"
#include "commands/handler.h"

extern const Option context_option, subgoals_option, served_model_option, requests_option,
    tokens_option, timeout_option;
#define SERVER_OPTIONS                                                                             \
    &served_model_option, &requests_option, &tokens_option, &timeout_option, &reveal_option

/* `with` is a URL, a model or an adapter that writes summaries. */
TextGenerator *generator_from_options(const CommandContext *context, const char *with,
                                      GError **error);

/* Stores the sub-goals that --subgoals asks for, if it is given, and otherwise any that are
 * missing. */
bool subgoals_from_options(CommandContext *context, GError **error);
void note_summary_counts(Result *result, SummaryCounts counts, const char *what);
