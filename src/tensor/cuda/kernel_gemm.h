/* The CUDA kernel for trainable layers' products: a tiled GEMM through shared memory. The
 * recognisers' products are so small that launches would dominate, so this one kernel also does the
 * bias, ReLU and dropout, and their gradients. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

/* A thread has THREAD_ROWS neighbouring rows of a tile, and columns that are ACROSS apart. */
enum { THREAD_ROWS = 8, THREAD_COLUMNS = 4, ACROSS = TILE / THREAD_COLUMNS };

typedef struct {
    float data[TILE_DEPTH][TILE + 4]; /* the padding avoids shared-memory bank conflicts */
} __attribute__((aligned(16))) SharedTile;

/* Loads a tile with coalesced reads, whichever of the operand's strides is 1. */
INLINE void load_tile(SharedTile *tile, GemmOperand operand, uint32_t first, uint32_t count,
                      uint32_t from, uint32_t until)
{
    UNROLLED
    for (uint32_t pass = 0; pass < TILE * TILE_DEPTH / BLOCK; pass++) {
        uint32_t n = pass * BLOCK + threadIdx.x;
        uint32_t i = operand.k_stride == 1 ? n / TILE_DEPTH : n % TILE;
        uint32_t k = operand.k_stride == 1 ? n % TILE_DEPTH : n / TILE;
        size_t at = (size_t)(first + i) * operand.i_stride + (size_t)(from + k) * operand.k_stride;
        bool present = first + i < count && from + k < until &&
                       (!operand.relu_mask || operand.relu_mask[at] > 0);
        tile->data[k][i] = present ? operand.data[at] : 0;
    }
}

/* The epilogue. */
INLINE void store_element(const GemmArgs *op, float *out, uint32_t r, uint32_t c, float sum)
{
    size_t at = (size_t)r * op->columns + c;
    sum = sum * op->scale + (op->bias ? op->bias[c] : 0) + (op->add ? out[at] : 0);
    out[at] = op->relu ? fmaxf(sum, 0) * dropout_factor(op->mask, at) : sum;
}

KERNEL void gemm_kernel(GemmArgs op)
{
    __shared__ SharedTile a;
    __shared__ SharedTile b;
    uint32_t top = blockIdx.x * TILE;
    uint32_t left = blockIdx.y * TILE;
    uint32_t row = threadIdx.x / ACROSS * THREAD_ROWS;
    uint32_t column = threadIdx.x % ACROSS;
    uint32_t until = MIN((blockIdx.z + 1) * op.split_depth, op.depth);
    bool sums_rows = op.split_k && left == 0 && threadIdx.x < TILE;
    float sums[THREAD_ROWS][THREAD_COLUMNS] = {{0}};
    float row_sum = 0;
    for (uint32_t from = blockIdx.z * op.split_depth; from < until; from += TILE_DEPTH) {
        load_tile(&a, op.a, top, op.rows, from, until);
        load_tile(&b, op.b, left, op.columns, from, until);
        __syncthreads();
        UNROLLED
        for (uint32_t k = 0; k < TILE_DEPTH; k++) {
            UNROLLED
            for (uint32_t c = 0; c < THREAD_COLUMNS; c++) {
                float factor = b.data[k][column + c * ACROSS];
                UNROLLED
                for (uint32_t r = 0; r < THREAD_ROWS; r++)
                    sums[r][c] += a.data[k][row + r] * factor;
            }
        }
        for (uint32_t k = 0; sums_rows && k < TILE_DEPTH; k++)
            row_sum += a.data[k][threadIdx.x];
        __syncthreads();
    }
    float *out = op.out + (size_t)blockIdx.z * op.rows * (op.columns + 1);
    UNROLLED
    for (uint32_t r = 0; r < THREAD_ROWS; r++) {
        UNROLLED
        for (uint32_t c = 0; c < THREAD_COLUMNS; c++)
            if (top + row + r < op.rows && left + column + c * ACROSS < op.columns)
                store_element(&op, out, top + row + r, left + column + c * ACROSS, sums[r][c]);
    }
    if (sums_rows && top + threadIdx.x < op.rows)
        out[(size_t)op.rows * op.columns + top + threadIdx.x] = row_sum * op.scale;
}
