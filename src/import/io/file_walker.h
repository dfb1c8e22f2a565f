/* Finds the logs in a file, a folder, an archive or standard input. */
#pragma once

#include "import/io/input.h"

typedef struct {
    Job *job;
    const char *encoding; /* NULL for UTF-8 */
    const char *exclude;  /* a file to leave out of folders, or NULL */
    void *data;           /* for the functions below */
    void (*visit)(Input *input, void *data);
    void (*on_skip)(const char *name, void *data); /* something found that is no log */
    void (*on_error)(const GError *error, void *data);
} FileWalker;

/* Visits in order of name, until the job is cancelled. "-" is standard input. */
void walk_path(const FileWalker *walk, const char *path);
/* The same for a file that is in memory. */
void walk_memory(const FileWalker *walk, const char *name, const void *bytes, size_t size);

/* A file's name without folders and extensions. The caller frees it. */
char *path_stem(const char *path);
