/* One log's text, wherever it lies: a file, a member of an archive, or standard input.
 * It is read once from start to end, as lines or as chunks, after any peeking. */
#pragma once

#include "util/job.h"

typedef struct Input Input;

/* Puts up to `size` bytes in `buffer`. Returns how many: 0 at the end, -1 with `error` set. */
typedef gssize InputRead(void *source, char *buffer, size_t size, GError **error);

typedef struct {
    const char *name;      /* as the user would call it */
    const char *path;      /* absolute, or NULL for standard input */
    const char *disk_file; /* the file on disk that holds it, or NULL */
    bool discovered;       /* in a folder or archive, and not named by the user */
} SourcePath;

/* `place` and `source` must outlive it. `encoding` is NULL for UTF-8, or for UTF-16 that opens with
 * a byte-order mark. */
Input *input_new(const SourcePath *place, const char *encoding, InputRead *read, void *source,
                 GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

const SourcePath *input_source_path(const Input *input);

/* The first quarter megabyte or so, as a string; NULL with `error` set. */
const char *input_peek(Input *input, GError **error);

/* The next line without its end, or the next chunk, which the caller may change until the next
 * call. At the end of the text, and with `error` set on a failure, they return NULL. A chunk never
 * ends within a short word. */
char *input_line(Input *input, size_t *length, GError **error);
char *input_chunk(Input *input, size_t *length, GError **error);
/* The number of the line that input_line() last returned. */
size_t input_line_number(const Input *input);
const char *input_line_ending(const Input *input);
/* Whether the text was not UTF-8 as it came. Known after peeking. */
bool input_is_recoded(const Input *input);
