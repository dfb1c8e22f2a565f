/* The read-eval-print loop: a plain prompt with readline's editing, history and completion. */
#pragma once

#include "cli/interpreter.h"

/* The `run_repl` of a Frontend whose `data` is the console. If standard input is not a terminal,
 * lines are read without a prompt, and the call fails at the end if any command failed. */
bool repl_run(Interpreter *interpreter, void *console, GError **error);
