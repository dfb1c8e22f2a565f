/* A dense matrix of floats in row-major order. It is passed by value; whoever calls dense_new()
 * clears it. */
#pragma once

#include "util/error.h"

typedef struct {
    float *values;
    size_t rows, columns;
} DenseMatrix;

/* All values are zero. */
static inline DenseMatrix dense_new(size_t rows, size_t columns)
{
    return (DenseMatrix){g_new0(float, rows *columns + 1), rows, columns};
}

static inline void dense_clear(DenseMatrix *matrix)
{
    g_free(matrix->values);
    *matrix = (DenseMatrix){0};
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DenseMatrix, dense_clear)

static inline float *dense_row(DenseMatrix matrix, size_t row)
{
    return matrix.values + row * matrix.columns;
}
