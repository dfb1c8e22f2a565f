/* Files that are built into the program: SQL, dialects, word lists and the sample data.
 * build-aux/embed generates the array from `embedded_sources` in Makefile.am. Nothing here is
 * freed. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the top of the source tree */
    const char *data; /* followed by a NUL */
    size_t size;
} EmbeddedFile;

/* In order of path; the last entry's path is NULL. */
extern const EmbeddedFile embedded_files[];

/* Finds a file by a linear search; NULL if there is no such file. */
const EmbeddedFile *embedded_file(const char *path);
