/* The plain prompt. */
#pragma once

#include "cli/interpreter.h"

/* A Front's `converse`, whose data is the console. Where standard input is no terminal, it reads
 * without prompting, and fails at the end if any command did. */
bool repl_run(Interpreter *interpreter, void *console, GError **error);
