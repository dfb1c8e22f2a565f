/* The full-screen workbench. */
#pragma once

#include "cli/interpreter.h"

/* Runs until the user quits. Its commands take their defaults from `sitting`. */
bool workbench_run(Interpreter *interpreter, GError **error);
