/* SQL, the sample data and other files that are built into the program by build-aux/embed. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the top of the source tree */
    const char *data; /* followed by a NUL */
    size_t size;
} EmbeddedFile;

/* In order of path; the last entry's path is NULL. */
extern const EmbeddedFile embedded_files[];

/* NULL if there is no such file. */
const EmbeddedFile *embedded_file(const char *path);
