/* The options of the commands that start a language model. */
#pragma once

#include "analysis/authoring.h"
#include "commands/call.h"

extern const Option context_option, subgoals_option, served_model_option, requests_option,
    tokens_option, timeout_option;
#define SERVER_OPTIONS                                                                             \
    &served_model_option, &requests_option, &tokens_option, &timeout_option, &reveal_option

/* `with` is a URL, a model or an adapter that writes summaries. */
Author *call_author(const Call *call, const char *with, GError **error);

/* Stores the sub-goals that --subgoals asks for, if it is given, and otherwise any that are
 * missing. */
bool call_subgoals(Call *call, GError **error);
void note_authored(Result *result, Authored authored, const char *what);
