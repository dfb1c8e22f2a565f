/* Tab completion of command lines, for the REPL, the workbench's prompt and Bash. Completing a
 * session, task or model opens the interpreter's workspace. */
#pragma once

#include "cli/interpreter.h"

/* The ways to finish the last word of `line`, escaped as they would be typed: a sorted array of
 * char * that the caller frees. `start` receives the byte offset of that word. A folder ends in
 * "/". */
GPtrArray *complete_line(Interpreter *interpreter, const char *line, size_t *start);
/* The prefix that all of complete_line()'s completions share. `found` must not be empty. The
 * caller frees the prefix. */
char *completions_common_prefix(const GPtrArray *found);
