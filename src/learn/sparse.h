/* A sparse matrix of features, built and read a row at a time. */
#pragma once

#include "base/error.h"

typedef struct {
    uint32_t column;
    float value;
} Feature;

typedef struct {
    GArray *features; /* of Feature, row after row */
    GArray *starts;   /* of size_t: one more than there are rows */
    size_t column_count;
} Sparse;

Sparse *sparse_new(size_t column_count);
void sparse_free(Sparse *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sparse, sparse_free)

void sparse_add(Sparse *matrix, uint32_t column, double value);
void sparse_end_row(Sparse *matrix);

static inline size_t sparse_rows(const Sparse *matrix)
{
    return matrix->starts->len - 1;
}

/* A row's features run from its start to the next row's. */
static inline Feature *sparse_row(const Sparse *matrix, size_t row)
{
    return (Feature *)(void *)matrix->features->data + g_array_index(matrix->starts, size_t, row);
}
