/* The experiments that have been run to their end, which the report includes. */
#pragma once

#include "commands/call.h"

/* `line` is NULL for the call's own. */
bool finding_remember(Call *call, const char *line, GError **error);
/* The lines of these commands (spaced) for the study: an array of char * that the caller frees. */
GPtrArray *findings_of(const Study *study, const char *names);

#define RECOGNITION_COMMANDS "recognise sweep curve"
