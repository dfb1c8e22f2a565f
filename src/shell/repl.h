/* The plain prompt. */
#pragma once

#include "commands/sitting.h"

/* A Front's `converse`, whose data is the console. Where standard input is no terminal, it reads
 * without prompting, and fails at the end if any command did. */
bool repl_converse(Sitting *sitting, void *console, GError **error);
