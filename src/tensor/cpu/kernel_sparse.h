/* GEMM where most of the matrix a is zero, as it is after ReLU and dropout. A bit mask of each
 * row's nonzero elements picks the rows of b to add. The terms are summed in the order of the dense
 * kernel, so both give the same results. */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

/* SPARSE_KERNEL is for the table of kernels. */
#ifndef NONZERO_LANES
#define SPARSE_KERNEL NULL
#else
#define SPARSE_KERNEL multiply_sparse

enum {
    SPARSE_VECTORS = SPARSE_COLUMNS / LANES,
    PREFETCHED_ROWS = 2,
    MASK_WORDS = 2,
    SPARSE_DEPTH = 64 * MASK_WORDS, /* so that a panel of b takes 32 KB */
};

/* At most SPARSE_DEPTH elements of a row of a. */
typedef struct {
    const float *values;
    uint64_t nonzero[MASK_WORDS];
} SparseRow;

/* out = row · panel, plus its old contents if `add`. The row's values are `step` apart. */
INLINE void multiply_sparse_row(SparseRow row, const size_t step, const float *panel, bool add,
                                float *out)
{
    Vector sums[SPARSE_VECTORS];
    UNROLLED
    for (size_t v = 0; v < SPARSE_VECTORS; v++)
        sums[v] = add ? load(out + v * LANES) : (Vector){0};
    UNROLLED
    for (size_t word = 0; word < MASK_WORDS; word++) {
        for (uint64_t bits = row.nonzero[word]; bits; bits &= bits - 1) {
            size_t k = 64 * word + (unsigned)__builtin_ctzll(bits);
            const float *b = panel + k * SPARSE_COLUMNS;
            __asm__("" : "+r"(b)); /* or GCC computes each vector's address afresh from `k` */
            UNROLLED
            for (size_t v = 0; v < SPARSE_VECTORS; v++)
                sums[v] += row.values[k * step] * load(b + v * LANES);
        }
    }
    UNROLLED
    for (size_t v = 0; v < SPARSE_VECTORS; v++)
        store(out + v * LANES, sums[v]);
}

/* In the next three, `part` has SPARSE_COLUMNS columns, at most SPARSE_DEPTH of depth, and a packed
 * b. Here a's rows are contiguous. */
KERNEL void multiply_sparse_rows(const Gemm *part)
{
    for (size_t r = 0; r < part->rows; r++) {
        SparseRow row = {part->a.data + r * part->a.row_stride, {0}};
        const float *later =
            row.values + MIN(part->rows - 1 - r, PREFETCHED_ROWS) * part->a.row_stride;
        UNROLLED
        for (size_t k = 0; k < SPARSE_DEPTH; k += LANES) {
            if (k / 64 * 64 >= part->depth)
                continue;
            __builtin_prefetch(later + k);
            row.nonzero[k / 64] |= (uint64_t)NONZERO_LANES(load(row.values + k)) << k % 64;
        }
        multiply_sparse_row(row, 1, part->b.data, part->epilogue.add,
                            part->out + r * part->out_stride);
    }
}

/* Copies a's `count` rows from `first` to `values`, with a row in each lane. Each lane of `masks`
 * gets that row's mask, 32 bits at a time. */
INLINE void load_sparse_columns(const Gemm *part, size_t first, size_t count, float *values,
                                VectorU32 masks[2 * MASK_WORDS])
{
    const float *a = part->a.data + first;
    const size_t stride = part->a.column_stride;
    for (size_t half = 0; half < (size_t)2 * MASK_WORDS; half++) {
        VectorU32 bits = {0};
        for (size_t k = MIN(32 * (half + 1), part->depth); k-- > 32 * half;) {
            Vector column = load_partial(a + k * stride, count);
            __builtin_prefetch(a + k * stride + LANES, 0, 2);
            store(values + k * LANES, column);
            bits += bits - (VectorU32)(column != 0);
        }
        masks[half] = bits;
    }
}

/* Here a's columns are contiguous. */
KERNEL void multiply_sparse_columns(const Gemm *part)
{
    for (size_t start = 0; start < part->rows; start += LANES) {
        float values[SPARSE_DEPTH * LANES] __attribute__((aligned(CPU_ALIGNMENT)));
        VectorU32 masks[2 * MASK_WORDS];
        size_t count = MIN(LANES, part->rows - start);
        load_sparse_columns(part, start, count, values, masks);
        for (size_t r = 0; r < count; r++) {
            SparseRow row = {values + r, {0}};
            UNROLLED
            for (size_t word = 0; word < MASK_WORDS; word++)
                row.nonzero[word] = masks[2 * word][r] | (uint64_t)masks[2 * word + 1][r] << 32;
            multiply_sparse_row(row, LANES, part->b.data, part->epilogue.add,
                                part->out + (start + r) * part->out_stride);
        }
    }
}

/* Of the epilogue it does only `add`. */
KERNEL void multiply_sparse(const Gemm *gemm)
{
    float packed[SPARSE_DEPTH * SPARSE_COLUMNS] __attribute__((aligned(CPU_ALIGNMENT)));
    for (size_t done = 0; done < gemm->depth; done += SPARSE_DEPTH) {
        for (size_t column = 0; column < gemm->columns; column += SPARSE_COLUMNS) {
            Gemm part = *gemm;
            part.depth = MIN(gemm->depth - done, SPARSE_DEPTH);
            part.a.data += done * gemm->a.column_stride;
            part.out += column;
            part.epilogue.add |= done > 0;
            const float *b =
                gemm->b.data + done * gemm->b.row_stride + column * gemm->b.column_stride;
            part.b.data = packed;
            if (gemm->b.column_stride != 1)
                transpose(packed, SPARSE_COLUMNS, b, gemm->b.column_stride, SPARSE_COLUMNS,
                          part.depth, 1);
            else if (gemm->b.row_stride != SPARSE_COLUMNS)
                copy_padded(packed, SPARSE_COLUMNS, b, gemm->b.row_stride, part.depth,
                            SPARSE_COLUMNS);
            else
                part.b.data = b;
            if (gemm->a.column_stride == 1)
                multiply_sparse_rows(&part);
            else
                multiply_sparse_columns(&part);
        }
    }
}
#endif
