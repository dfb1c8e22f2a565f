/* Writes the files that commands produce, such as reports and exports. A file replaces an
 * earlier one atomically, and only its owner can read it. No output may overwrite the workspace
 * or an imported log. */
#pragma once

#include "commands/handler.h"

#include <stdio.h>

/* A callback that writes a file's content, and its argument. */
typedef struct {
    bool (*write)(FILE *stream, void *data, GError **error);
    void *data;
} FileContent;

/* `bytes` must outlive the result. */
FileContent file_content_from_bytes(GBytes *bytes);

/* Writes the file, and records its digest in the workspace. Without --replace, it overwrites
 * only an empty file or one with a recorded digest. */
bool output_file_write(CommandContext *context, const char *path, FileContent content,
                       GError **error);
/* Fails if output_file_write() would refuse `path`; call this before long work. It opens the
 * workspace, if there is one. */
bool output_file_check(CommandContext *context, const char *path, GError **error);
/* Whether the workspace has recorded an output with this path and size. The import of a folder
 * skips such a file. */
bool output_file_is_ours(const CommandContext *context, const char *path);
