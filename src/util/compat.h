/* Stand-ins for the few things that the tensor back ends would take from GLib. They do without
 * GLib, so that they can be built and compared on a machine that has only the CUDA toolkit and
 * OpenBLAS. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN and MAX */

#define UNUSED __attribute__((unused))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For allocations too small to be worth an error path: it aborts, as g_new() does. */
static inline void *abort_if_null(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

/* A message that is returned by value. Longer text is truncated. */
typedef struct {
    char text[200];
} FixedMessage;

static inline size_t ceil_div(size_t dividend, size_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}
