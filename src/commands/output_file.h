/* The files that commands write. Each takes the place of any earlier one at once or not at all, and
 * is for its owner alone to read. None may be the workspace, or a log that was imported. */
#pragma once

#include "commands/handler.h"

#include <stdio.h>

/* What goes into a file. */
typedef struct {
    bool (*write)(FILE *stream, void *data, GError **error);
    void *data;
} FileContent;

/* They must outlive it. */
FileContent file_content_from_bytes(GBytes *bytes);

/* The workspace remembers the file's digest. Without --replace, only an empty file or one with a
 * remembered digest is written over. */
bool output_file_write(CommandContext *context, const char *path, FileContent content,
                       GError **error);
/* For finding out before long work that the writing would be refused. Opens the workspace, if there
 * is one. */
bool output_file_check(CommandContext *context, const char *path, GError **error);
/* Whether the workspace wrote a file of this path and size, which is then no log to import. */
bool output_file_is_ours(const CommandContext *context, const char *path);
