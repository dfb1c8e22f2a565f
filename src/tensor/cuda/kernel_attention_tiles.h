/* The two tiled products that the attention kernels are built from. A block owns WARP rows
 * (queries, or keys), one for each lane, and goes through the rows of the other kind WARP at a
 * time. Each of its warps takes a share of those other rows, or of the columns. Heads may have any
 * width. Every thread of the block must make each call. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

enum {
    OTHERS = WARP / WARPS, /* other rows that a thread pairs with its own row */
    QUAD = 4,              /* neighbouring columns that a thread sums together */
    QUADS = 8,
    SPAN = QUADS * QUAD * WARPS, /* the columns that a block can sum at once */
};

#define NO_ROW UINT32_MAX

/* Where a head of one token is: a row of its tensor, and the head's first column. */
typedef struct {
    uint32_t row, column;
} HeadLocation;

/* Up to WARP heads of a tensor. */
typedef struct {
    const float *data;
    uint32_t stride;
    const HeadLocation *locations; /* in shared memory */
} HeadTile;

INLINE float head_element(HeadTile heads, uint32_t index, uint32_t column, uint32_t head_dim)
{
    HeadLocation location = heads.locations[index];
    return location.row != NO_ROW && column < head_dim
               ? heads.data[(size_t)location.row * heads.stride + location.column + column]
               : 0;
}

/* The number of this thread's i-th other row. */
INLINE uint32_t other_row(uint32_t i)
{
    return WARP_INDEX * OTHERS + i;
}

typedef struct {
    float data[WARP][WARP + 4];
} __attribute__((aligned(16))) SharedSquare;

/* dots[i] = the own row · the i-th other. */
INLINE void block_dots(HeadTile own, HeadTile others, uint32_t head_dim, float dots[OTHERS])
{
    __shared__ float mine[WARP][WARP + 1];
    __shared__ SharedSquare theirs;
    UNROLLED
    for (uint32_t i = 0; i < OTHERS; i++)
        dots[i] = 0;
    for (uint32_t left = 0; left < head_dim; left += WARP) {
        __syncthreads();
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            mine[other_row(i)][LANE] = head_element(own, other_row(i), left + LANE, head_dim);
            theirs.data[LANE][other_row(i)] =
                head_element(others, other_row(i), left + LANE, head_dim);
        }
        __syncthreads();
        for (uint32_t c = 0; c < MIN(head_dim - left, (uint32_t)WARP); c++) {
            UNROLLED
            for (uint32_t i = 0; i < OTHERS; i++)
                dots[i] += mine[LANE][c] * theirs.data[c][other_row(i)];
        }
    }
}

/* A thread's sums for its own row: QUADS groups of QUAD columns, within one SPAN. */
typedef struct {
    float data[QUADS][QUAD];
} Accumulator;

INLINE uint32_t quad_column(uint32_t quad)
{
    return (quad * WARPS + WARP_INDEX) * QUAD;
}

/* sums = keep * sums + the others' columns from `left` on, each times its weight. */
INLINE void block_add_weighted(Accumulator *sums, float rescale, const float weights[OTHERS],
                               HeadTile others, uint32_t left, uint32_t head_dim)
{
    __shared__ float shared_weights[WARP][WARP];
    __shared__ float rows[WARP][SPAN] __attribute__((aligned(16)));
    __syncthreads();
    UNROLLED
    for (uint32_t i = 0; i < OTHERS; i++) {
        shared_weights[other_row(i)][LANE] = weights[i];
        for (uint32_t c = 0; c < SPAN && left + c < head_dim; c += WARP)
            rows[other_row(i)][c + LANE] =
                head_element(others, other_row(i), left + c + LANE, head_dim);
    }
    __syncthreads();
    UNROLLED
    for (uint32_t quad = 0; quad < QUADS; quad++) {
        if (left + quad_column(quad) >= head_dim)
            break;
        UNROLLED
        for (uint32_t c = 0; c < QUAD; c++)
            sums->data[quad][c] *= rescale;
        for (uint32_t other = 0; other < WARP; other++) {
            UNROLLED
            for (uint32_t c = 0; c < QUAD; c++)
                sums->data[quad][c] +=
                    shared_weights[other][LANE] * rows[other][quad_column(quad) + c];
        }
    }
}

INLINE void store_sums(const Accumulator *sums, float scale, float *data, uint32_t stride,
                       HeadLocation location, uint32_t left, uint32_t head_dim)
{
    if (location.row == NO_ROW)
        return;
    float *head = data + (size_t)location.row * stride + location.column + left;
    UNROLLED
    for (uint32_t quad = 0; quad < QUADS; quad++) {
        UNROLLED
        for (uint32_t c = 0; c < QUAD; c++)
            if (left + quad_column(quad) + c < head_dim)
                head[quad_column(quad) + c] = sums->data[quad][c] * scale;
    }
}
