/* One log's text, decoded to UTF-8, wherever the log lies: in a file, in a member of an archive,
 * or on standard input. After any peeking, the text is read once from start to end, as lines or
 * as chunks. Only a window of the text is in memory. */
#pragma once

#include "util/job.h"

typedef struct Input Input;

/* Puts up to `size` bytes in `buffer`. Returns how many: 0 at the end, -1 with `error` set. */
typedef gssize InputRead(void *source, char *buffer, size_t size, GError **error);

/* An InputRead of the bytes that a MemorySource has left. */
typedef struct {
    const char *bytes;
    size_t size;
} MemorySource;

InputRead input_read_memory;

/* Where a log came from. */
typedef struct {
    const char *name;      /* as the user would call it */
    const char *path;      /* absolute, or NULL for standard input */
    const char *disk_file; /* the file or archive on disk, or NULL */
    bool discovered;       /* found in a folder or archive, not named by the user */
} SourcePath;

/* `path` and `source` must outlive the input. `encoding` is NULL for UTF-8, or for UTF-16 that
 * opens with a byte-order mark. */
Input *input_new(const SourcePath *path, const char *encoding, InputRead *read, void *source,
                 GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

const SourcePath *input_source_path(const Input *input);

/* The first quarter megabyte or so, as a string; NULL with `error` set. */
const char *input_peek(Input *input, GError **error);

/* Decodes the text that is still unread from the encoding that the log or its dialect declares,
 * unless the user or a byte-order mark has given one. Call it after peeking, which it voids. */
bool input_declare_encoding(Input *input, const char *encoding, GError **error);

/* The next line without its line ending, or the next chunk. The caller may change the text until
 * the next call. Both return NULL at the end of the text, and with `error` set on a failure. A
 * chunk never ends within a short word such as NaN, or a reference such as &#x8;. */
char *input_line(Input *input, size_t *length, GError **error);
char *input_chunk(Input *input, size_t *length, GError **error);
/* The number, from 1, and the ending of the line that input_line() last returned. */
size_t input_line_number(const Input *input);
const char *input_line_ending(const Input *input);
