/* What each key does. The table that binds them is also the help screen. */
#pragma once

#include "tui/workbench.h"

void bindings_handle_key(Workbench *workbench, KeyEvent event);
/* Adds a table of the view's own keys and of those that work everywhere. */
void bindings_describe(Result *result, const View *view);
