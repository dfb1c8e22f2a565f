/* What each key does. The table of bindings also supplies the help screen, so the two cannot
 * differ. */
#pragma once

#include "tui/workbench.h"

/* Gives the key to the prompt if one is open, and otherwise to the view's keys or the global
 * ones. */
void bindings_handle_key(Workbench *workbench, KeyEvent event);
/* Adds a table of the view's own keys and of those that work everywhere. */
void bindings_describe(Result *result, const View *view);
