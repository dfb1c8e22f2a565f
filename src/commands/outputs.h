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

bool call_write_file(Call *call, const char *path, Content content, GError **error);
/* The same for a file that could be mistaken for a log, or written over one. The workspace
 * remembers it, and without --replace only such a file is replaced. */
bool call_write_output(Call *call, const char *path, Content content, GError **error);
bool call_wrote(const Call *call, const char *path);
/* For finding out before long work that the writing would be refused. */
bool call_may_write_file(Call *call, const char *path, GError **error);
bool call_may_write_output(Call *call, const char *path, GError **error);
