/* The product of a trained layer. Those of the paper's networks take less time than a launch, so
 * one kernel also does the bias, the rectifier and dropout, and their gradients. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

/* A thread has THREAD_ROWS neighbouring rows of a tile, and columns that are ACROSS apart. */
enum { THREAD_ROWS = 8, THREAD_COLUMNS = 4, ACROSS = TILE / THREAD_COLUMNS };

typedef struct {
    float cells[TILE_DEPTH][TILE + 4]; /* the margin spreads a column over the banks */
} __attribute__((aligned(16))) Slice;

/* Neighbouring threads read neighbouring cells, whichever way the factor lies. */
INLINE void load_slice(Slice *slice, Factor factor, uint32_t first, uint32_t count, uint32_t from,
                       uint32_t until)
{
    UNROLLED
    for (uint32_t turn = 0; turn < TILE * TILE_DEPTH / BLOCK; turn++) {
        uint32_t n = turn * BLOCK + threadIdx.x;
        uint32_t i = factor.deep == 1 ? n / TILE_DEPTH : n % TILE;
        uint32_t k = factor.deep == 1 ? n % TILE_DEPTH : n / TILE;
        size_t at = (size_t)(first + i) * factor.along + (size_t)(from + k) * factor.deep;
        bool present =
            first + i < count && from + k < until && (!factor.opened || factor.opened[at] > 0);
        slice->cells[k][i] = present ? factor.cells[at] : 0;
    }
}

INLINE void finish_cell(const TiledProduct *op, float *out, uint32_t r, uint32_t c, float sum)
{
    size_t at = (size_t)r * op->columns + c;
    sum = sum * op->scale + (op->bias ? op->bias[c] : 0) + (op->add ? out[at] : 0);
    out[at] = op->rectify ? fmaxf(sum, 0) * mask_factor(op->mask, at) : sum;
}

KERNEL void multiply_tiles(TiledProduct op)
{
    __shared__ Slice a;
    __shared__ Slice b;
    uint32_t top = blockIdx.x * TILE;
    uint32_t left = blockIdx.y * TILE;
    uint32_t row = threadIdx.x / ACROSS * THREAD_ROWS;
    uint32_t column = threadIdx.x % ACROSS;
    uint32_t until = MIN((blockIdx.z + 1) * op.share, op.depth);
    bool totals = op.in_parts && left == 0 && threadIdx.x < TILE;
    float sums[THREAD_ROWS][THREAD_COLUMNS] = {{0}};
    float total = 0;
    for (uint32_t from = blockIdx.z * op.share; from < until; from += TILE_DEPTH) {
        load_slice(&a, op.a, top, op.rows, from, until);
        load_slice(&b, op.b, left, op.columns, from, until);
        __syncthreads();
        UNROLLED
        for (uint32_t k = 0; k < TILE_DEPTH; k++) {
            UNROLLED
            for (uint32_t c = 0; c < THREAD_COLUMNS; c++) {
                float factor = b.cells[k][column + c * ACROSS];
                UNROLLED
                for (uint32_t r = 0; r < THREAD_ROWS; r++)
                    sums[r][c] += a.cells[k][row + r] * factor;
            }
        }
        for (uint32_t k = 0; totals && k < TILE_DEPTH; k++)
            total += a.cells[k][threadIdx.x];
        __syncthreads();
    }
    float *out = op.out + (size_t)blockIdx.z * op.rows * (op.columns + 1);
    UNROLLED
    for (uint32_t r = 0; r < THREAD_ROWS; r++) {
        UNROLLED
        for (uint32_t c = 0; c < THREAD_COLUMNS; c++)
            if (top + row + r < op.rows && left + column + c * ACROSS < op.columns)
                finish_cell(&op, out, top + row + r, left + column + c * ACROSS, sums[r][c]);
    }
    if (totals && top + threadIdx.x < op.rows)
        out[(size_t)op.rows * op.columns + top + threadIdx.x] = total * op.scale;
}
