/* The experiments that have been run to their end, which the report includes. */
#pragma once

#include "commands/handler.h"

/* `line` is NULL for the call's own. */
bool completed_run_record(CommandContext *context, const char *line, GError **error);
/* The lines of these commands (spaced) for the study: an array of char * that the caller frees. */
GPtrArray *completed_runs_of(const Study *study, const char *names);

#define RECOGNITION_COMMANDS "recognise sweep curve"
