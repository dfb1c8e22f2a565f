/* What Tab offers at a prompt. */
#pragma once

#include "cli/interpreter.h"

/* The ways to finish the last word of `line`, as they would be typed: an array of char *, in
 * order, that the caller frees. `start` receives the byte at which that word starts. A folder
 * ends in "/". */
GPtrArray *complete_line(Interpreter *interpreter, const char *line, size_t *start);
/* The start that all of those have in common; there is at least one. The caller frees it. */
char *completions_common_prefix(const GPtrArray *found);
