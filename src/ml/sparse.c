#include "ml/sparse.h"

SparseMatrix *sparse_new(size_t column_count)
{
    SparseMatrix *matrix = g_new(SparseMatrix, 1);
    *matrix = (SparseMatrix){g_array_sized_new(false, false, sizeof(SparseEntry), 64),
                             g_array_new(false, false, sizeof(size_t)), column_count};
    sparse_end_row(matrix);
    return matrix;
}

void sparse_free(SparseMatrix *matrix)
{
    g_array_unref(matrix->entries);
    g_array_unref(matrix->starts);
    g_free(matrix);
}

void sparse_add(SparseMatrix *matrix, uint32_t column, double value)
{
    SparseEntry entry = {column, (float)value};
    g_array_append_val(matrix->entries, entry);
}

void sparse_end_row(SparseMatrix *matrix)
{
    size_t end = matrix->entries->len;
    g_array_append_val(matrix->starts, end);
}
