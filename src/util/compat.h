/* The little that the tensor engine would take from GLib. It does without, so that its back ends
 * can be compared on a machine that has only the CUDA toolkit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For allocations too small to be worth an error, as with g_new(). */
static inline void *abort_if_null(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

/* A sentence, cut if it is too long. */
typedef struct {
    char text[200];
} FixedMessage;

static inline size_t ceil_div(size_t size, size_t piece)
{
    return (size + piece - 1) / piece;
}
