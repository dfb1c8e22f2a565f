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

/* These take vectors of `size` floats, such as rows. */
float dense_dot(const float *a, const float *b, size_t size);
void dense_add_scaled(float *sum, const float *vector, float factor, size_t size);
void dense_scale(float *vector, float factor, size_t size);
/* Scales the vector to the length `length`, unless it is all but zero. */
void dense_set_length(float *vector, float length, size_t size);

static inline float dense_row_dot(DenseMatrix matrix, size_t a, size_t b)
{
    return dense_dot(dense_row(matrix, a), dense_row(matrix, b), matrix.columns);
}
