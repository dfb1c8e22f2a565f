/* The first half of a file's import: reads the log, and appends its events to their sessions. A new
 * session gets only an id here. */
#pragma once

#include "import/file_load.h"

/* Afterwards each session's new events are in order of time and without secrets, and its totals
 * count them. Fails as read_events() does. */
bool load_events(FileLoad *load, Input *input, GError **error);
