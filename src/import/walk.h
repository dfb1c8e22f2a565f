/* Finds the logs in a file, a folder, an archive or standard input. */
#pragma once

#include "import/input.h"

typedef struct {
    Job *job;
    const char *encoding; /* NULL for UTF-8 */
    const char *except;   /* a file to leave out of folders, or NULL */
    void *data;           /* for the functions below */
    void (*visit)(Input *input, void *data);
    void (*pass_over)(const char *name, void *data); /* something found that is no log */
    void (*complain)(const GError *error, void *data);
} Walk;

/* Visits in order of name, until the job is cancelled. "-" is standard input. */
void walk_path(const Walk *walk, const char *path);
/* The same for a file that is in memory. */
void walk_memory(const Walk *walk, const char *name, const void *bytes, size_t size);

/* A file's name without folders and extensions. The caller frees it. */
char *path_stem(const char *path);
