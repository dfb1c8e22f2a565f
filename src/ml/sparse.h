/* A sparse matrix in compressed sparse row (CSR) form. To build one, call sparse_add() for each
 * entry of a row and then sparse_end_row(). The caller frees it. */
#pragma once

#include "util/error.h"

typedef struct {
    uint32_t column;
    float value;
} SparseEntry;

typedef struct {
    GArray *entries; /* of SparseEntry, row after row */
    GArray *starts;  /* of size_t: one more than there are rows */
    size_t column_count;
} SparseMatrix;

SparseMatrix *sparse_new(size_t column_count);
void sparse_free(SparseMatrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SparseMatrix, sparse_free)

void sparse_add(SparseMatrix *matrix, uint32_t column, double value);
void sparse_end_row(SparseMatrix *matrix);

static inline size_t sparse_rows(const SparseMatrix *matrix)
{
    return matrix->starts->len - 1;
}

/* The row's first entry. Its entries end where those of `row + 1` start. */
static inline SparseEntry *sparse_row(const SparseMatrix *matrix, size_t row)
{
    return (SparseEntry *)(void *)matrix->entries->data +
           g_array_index(matrix->starts, size_t, row);
}
