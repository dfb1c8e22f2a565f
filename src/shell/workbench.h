/* The full-screen workbench. */
#pragma once

#include "commands/sitting.h"

/* Runs until the user quits. Its commands take their defaults from `sitting`. */
bool workbench_run(Sitting *sitting, GError **error);
