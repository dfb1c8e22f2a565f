/* Finds and loads the program's modules: shared libraries that only some commands need. */
#pragma once

#include "util/error.h"

/* The module's path beside the program (as in a build folder) or where it is installed, or NULL.
 * The caller frees it. */
char *module_find(const char *file);
/* The struct that the module exports as `symbol`. Its first member must be the version of actlex
 * that it was built with. A module is never unloaded, because its libraries may keep threads. */
const void *module_load(const char *path, const char *symbol, GError **error);
