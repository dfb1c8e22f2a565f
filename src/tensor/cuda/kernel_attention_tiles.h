/* The two products of attention. A block owns WARP rows, one for each lane, and goes through other
 * rows WARP at a time; each of its warps takes a share of those others, or of the columns. Heads
 * may be of any width. Every thread of the block must make each call. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

enum {
    OTHERS = WARP / WARPS, /* that a thread pairs with its own row */
    QUAD = 4,              /* neighbouring columns that a thread sums together */
    QUADS = 8,
    SPAN = QUADS * QUAD * WARPS, /* the columns that a block can sum at once */
};

#define NO_ROW UINT32_MAX

/* Where a head of one token is: a row of its tensor, and the head's first column. */
typedef struct {
    uint32_t row, column;
} Place;

/* Up to WARP heads. */
typedef struct {
    const float *cells;
    uint32_t stride;
    const Place *places; /* in shared memory */
} Heads;

INLINE float head_cell(Heads heads, uint32_t index, uint32_t column, uint32_t width)
{
    Place place = heads.places[index];
    return place.row != NO_ROW && column < width
               ? heads.cells[(size_t)place.row * heads.stride + place.column + column]
               : 0;
}

/* The number of this thread's i-th other row. */
INLINE uint32_t other_row(uint32_t i)
{
    return OWN_WARP * OTHERS + i;
}

typedef struct {
    float cells[WARP][WARP + 4];
} __attribute__((aligned(16))) Square;

/* dots[i] = the own row · the i-th other. */
INLINE void block_dots(Heads own, Heads others, uint32_t width, float dots[OTHERS])
{
    __shared__ float mine[WARP][WARP + 1];
    __shared__ Square theirs;
    UNROLLED
    for (uint32_t i = 0; i < OTHERS; i++)
        dots[i] = 0;
    for (uint32_t left = 0; left < width; left += WARP) {
        __syncthreads();
        UNROLLED
        for (uint32_t i = 0; i < OTHERS; i++) {
            mine[other_row(i)][LANE] = head_cell(own, other_row(i), left + LANE, width);
            theirs.cells[LANE][other_row(i)] = head_cell(others, other_row(i), left + LANE, width);
        }
        __syncthreads();
        for (uint32_t c = 0; c < MIN(width - left, (uint32_t)WARP); c++) {
            UNROLLED
            for (uint32_t i = 0; i < OTHERS; i++)
                dots[i] += mine[LANE][c] * theirs.cells[c][other_row(i)];
        }
    }
}

/* A thread's columns of its own row, within a span. */
typedef struct {
    float cells[QUADS][QUAD];
} Sums;

INLINE uint32_t quad_column(uint32_t quad)
{
    return (quad * WARPS + OWN_WARP) * QUAD;
}

/* sums = keep * sums + the others' columns from `left` on, each times its weight. */
INLINE void block_add_weighted(Sums *sums, float keep, const float weights[OTHERS], Heads others,
                               uint32_t left, uint32_t width)
{
    __shared__ float shares[WARP][WARP];
    __shared__ float rows[WARP][SPAN] __attribute__((aligned(16)));
    __syncthreads();
    UNROLLED
    for (uint32_t i = 0; i < OTHERS; i++) {
        shares[other_row(i)][LANE] = weights[i];
        for (uint32_t c = 0; c < SPAN && left + c < width; c += WARP)
            rows[other_row(i)][c + LANE] = head_cell(others, other_row(i), left + c + LANE, width);
    }
    __syncthreads();
    UNROLLED
    for (uint32_t quad = 0; quad < QUADS; quad++) {
        if (left + quad_column(quad) >= width)
            break;
        UNROLLED
        for (uint32_t c = 0; c < QUAD; c++)
            sums->cells[quad][c] *= keep;
        for (uint32_t other = 0; other < WARP; other++) {
            UNROLLED
            for (uint32_t c = 0; c < QUAD; c++)
                sums->cells[quad][c] += shares[other][LANE] * rows[other][quad_column(quad) + c];
        }
    }
}

INLINE void store_sums(const Sums *sums, float scale, float *cells, uint32_t stride, Place place,
                       uint32_t left, uint32_t width)
{
    if (place.row == NO_ROW)
        return;
    float *head = cells + (size_t)place.row * stride + place.column + left;
    UNROLLED
    for (uint32_t quad = 0; quad < QUADS; quad++) {
        UNROLLED
        for (uint32_t c = 0; c < QUAD; c++)
            if (left + quad_column(quad) + c < width)
                head[quad_column(quad) + c] = sums->cells[quad][c] * scale;
    }
}
