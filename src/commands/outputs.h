/* The files that commands write. Each takes the place of any earlier one at once or not at all, and
 * is for its owner alone to read. None may be the workspace, or a log that was imported. */
#pragma once

#include "commands/call.h"

#include <stdio.h>

/* What goes into a file. */
typedef struct {
    bool (*write)(FILE *stream, void *data, GError **error);
    void *data;
} Content;

/* They must outlive it. */
Content content_of_bytes(GBytes *bytes);

/* The workspace remembers the file's digest. Without --replace, only an empty file or one with a
 * remembered digest is written over. */
bool call_write_output(Call *call, const char *path, Content content, GError **error);
/* For finding out before long work that the writing would be refused. Opens the workspace, if there
 * is one. */
bool call_may_write_output(Call *call, const char *path, GError **error);
/* Whether the workspace wrote a file of this path and size, which is then no log to import. */
bool call_wrote(const Call *call, const char *path);
