/* What each key does. The table that binds them is also the help screen. */
#pragma once

#include "shell/desk.h"

void bindings_press(Desk *desk, Press press);
/* Adds a table of the view's own keys and of those that work everywhere. */
void bindings_describe(Result *result, const View *view);
