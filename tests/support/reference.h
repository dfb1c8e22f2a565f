/* The files of tests/reference: lines of a name and some numbers. */
#pragma once

#include "tests/support/test.h"

typedef struct {
    const char *name; /* NULL after the last line */
    const double *values;
    size_t count;
} ReferenceLine;

/* They last until the test ends. */
const ReferenceLine *reference_read(const char *file);
/* That the token ids (uint32_t) are the line's numbers. */
void assert_ids(const GArray *ids, const ReferenceLine *line);
