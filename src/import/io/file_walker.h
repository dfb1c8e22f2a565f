/* Finds the logs in a file, a folder, an archive or standard input, and calls `visit` with each
 * as an Input that lasts for the call. Compressed files and nested archives are streamed, and
 * nothing is unpacked to disk. A workbook's sheets are visited as CSV. After an error the walk
 * goes on with the next file. */
#pragma once

#include "import/io/input.h"

typedef struct {
    Job *job;
    const char *encoding; /* NULL for UTF-8 */
    const char *exclude;  /* a file to leave out of folders, or NULL */
    void *data;           /* for the functions below */
    void (*visit)(Input *input, void *data);
    void (*on_skip)(const char *name, void *data); /* a found file whose name is no log's */
    void (*on_error)(const GError *error, void *data);
} FileWalker;

/* Visits the logs in order of name, until the job is cancelled. "-" is standard input. */
void walk_path(const FileWalker *walker, const char *path);
/* Visits the logs in a file that is in memory. */
void walk_memory(const FileWalker *walker, const char *name, const void *bytes, size_t size);

/* A file's name without folders and extensions. The caller frees it. */
char *path_stem(const char *path);
