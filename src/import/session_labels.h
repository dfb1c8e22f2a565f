/* Gives the workspace's sessions the labels, attributes and pages that a file has for them. */
#pragma once

#include "import/file_load.h"

/* The fields of a new session. Stores its attributes, and those of its participant. */
SessionFields labels_of_new_session(FileLoad *load, PendingSession *pending);
/* Gives an existing session those of the labels and attributes of `pending` that it lacks. Under
 * --replace they also replace the session's own, except for its manual labels. */
void labels_update_session(FileLoad *load, const PendingSession *pending, int64_t session);
/* Call this once the session has its row of session_files. */
void labels_add_pages(FileLoad *load, const PendingSession *pending);
