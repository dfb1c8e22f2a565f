/* A matrix of features, row after row. */
#pragma once

#include "base/error.h"

typedef struct {
    float *cells;
    size_t rows, columns;
} Dense;

/* Zeroed. */
static inline Dense dense_new(size_t rows, size_t columns)
{
    return (Dense){g_new0(float, rows *columns + 1), rows, columns};
}

static inline void dense_clear(Dense *matrix)
{
    g_free(matrix->cells);
    *matrix = (Dense){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Dense, dense_clear)

static inline float *dense_row(Dense matrix, size_t row)
{
    return matrix.cells + row * matrix.columns;
}
