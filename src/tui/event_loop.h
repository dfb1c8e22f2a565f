/* The workbench's event loop, which runs on the main thread. It waits in poll() for a key, a
 * signal or the end of a worker, handles all that has happened, and paints once. */
#pragma once

#include "tui/view.h"

/* Takes over the terminal until the user quits. Commands take their defaults from `interpreter`. */
bool workbench_run(Interpreter *interpreter, const ViewTable *views, GError **error);
