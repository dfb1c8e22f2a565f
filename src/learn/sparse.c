#include "learn/sparse.h"

Sparse *sparse_new(size_t column_count)
{
    Sparse *matrix = g_new(Sparse, 1);
    *matrix = (Sparse){g_array_sized_new(false, false, sizeof(Feature), 64),
                       g_array_new(false, false, sizeof(size_t)), column_count};
    sparse_end_row(matrix);
    return matrix;
}

void sparse_free(Sparse *matrix)
{
    g_array_unref(matrix->features);
    g_array_unref(matrix->starts);
    g_free(matrix);
}

void sparse_add(Sparse *matrix, uint32_t column, double value)
{
    Feature feature = {column, (float)value};
    g_array_append_val(matrix->features, feature);
}

void sparse_end_row(Sparse *matrix)
{
    size_t end = matrix->features->len;
    g_array_append_val(matrix->starts, end);
}
