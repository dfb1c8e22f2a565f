/* The CUDA kernel for the products of trainable layers and LoRA: a tiled GEMM through shared
 * memory, on the tensor cores.
 *
 * These products are so small that launches and memory latency take most of their time. So one
 * launch does several products, with their bias, ReLU, dropout and split-K reduction, and a block
 * loads its next tiles into registers while it multiplies the present ones. */
#pragma once

#include "tensor/cuda/kernel_mma.h"

enum {
    TILE_LOADS = TILE * TILE_DEPTH / BLOCK, /* a thread's elements of an operand's tile */
    TILE_FRAGMENTS = 2,   /* side by side: a warp's quarter of the output's tile */
    PARTIALS_AT_ONCE = 8, /* that a thread loads before it adds them */
};

typedef struct {
    float data[TILE][TILE_DEPTH + 8]; /* the padding avoids shared-memory bank conflicts */
} __attribute__((aligned(16))) SharedTile;

/* A thread's n-th element of a tile is (i + n * i_step, k + n * k_step). */
typedef struct {
    uint32_t i, k, i_step, k_step;
} TileWalk;

/* Neighbouring lanes read neighbouring memory, whichever of the operand's strides is 1. */
INLINE TileWalk tile_walk(GemmOperand operand)
{
    TileWalk along_k = {threadIdx.x / TILE_DEPTH, threadIdx.x % TILE_DEPTH, BLOCK / TILE_DEPTH, 0};
    TileWalk along_i = {WARP_INDEX * (TILE / WARPS) + LANE % (TILE / WARPS), LANE / (TILE / WARPS),
                        0, BLOCK / TILE};
    return operand.k_stride == 1 ? along_k : along_i;
}

/* Loads a thread's elements of the tile whose first element is (first, from). `data` is laid out as
 * the operand. Elements beyond `count` rows or `until` columns are zeros. */
INLINE void load_tile(float elements[TILE_LOADS], const float *data, GemmOperand operand,
                      uint32_t first, uint32_t count, uint32_t from, uint32_t until)
{
    TileWalk walk = tile_walk(operand);
    uint32_t i = first + walk.i;
    uint32_t k = from + walk.k;
    size_t at = (size_t)i * operand.i_stride + (size_t)k * operand.k_stride;
    uint32_t step = walk.i_step * operand.i_stride + walk.k_step * operand.k_stride;
    uint32_t present = 0;
    if (i < count && k < until)
        present = walk.i_step ? (count - i - 1) / (BLOCK / TILE_DEPTH) + 1
                              : (until - k - 1) / (BLOCK / TILE) + 1;
    UNROLLED
    for (uint32_t n = 0; n < TILE_LOADS; n++)
        elements[n] = n < present ? data[at + (size_t)n * step] : 0;
}

INLINE void share_tile(SharedTile *tile, const float elements[TILE_LOADS], GemmOperand operand)
{
    TileWalk walk = tile_walk(operand);
    UNROLLED
    for (uint32_t n = 0; n < TILE_LOADS; n++)
        tile->data[walk.i + n * walk.i_step][walk.k + n * walk.k_step] = elements[n];
}

/* A thread's elements of the operands' tiles, on their way to shared memory. */
typedef struct {
    float a[TILE_LOADS], relu_mask[TILE_LOADS], b[TILE_LOADS];
} LoadedTiles;

/* The part of a product that a block computes. */
typedef struct {
    uint32_t top, left;   /* of its tile of the output */
    uint32_t from, until; /* its range of k */
} GemmBlock;

INLINE void load_tiles(LoadedTiles *loaded, const Gemm *gemm, GemmBlock block, uint32_t from)
{
    load_tile(loaded->a, gemm->a.data, gemm->a, block.top, gemm->rows, from, block.until);
    if (gemm->relu_mask)
        load_tile(loaded->relu_mask, gemm->relu_mask, gemm->a, block.top, gemm->rows, from,
                  block.until);
    load_tile(loaded->b, gemm->b.data, gemm->b, block.left, gemm->columns, from, block.until);
}

/* The row and the column, within the block's tile, of an element of the warp's fragment `f`. */
INLINE uint32_t tile_row(uint32_t r)
{
    return WARP_INDEX / 2 * FRAGMENT_ROWS + fragment_row(r);
}

INLINE uint32_t tile_column(uint32_t f, uint32_t within)
{
    return (WARP_INDEX % 2 * TILE_FRAGMENTS + f) * FRAGMENT_COLUMNS + within;
}

/* A thread's elements of the output's tile. */
typedef struct {
    Fragment fragments[TILE_FRAGMENTS];
} TileSums;

enum { THREAD_SUMS = sizeof(TileSums) / sizeof(float) };

INLINE float *sum_at(TileSums *sums, uint32_t n)
{
    return &sums->fragments[n / 4].at[n / 2 % 2][n % 2];
}

/* `ones` is the row of `b` that counts as all ones; it may lie outside the tile. */
INLINE void warp_multiply_tiles(TileSums *sums, const SharedTile *a, const SharedTile *b,
                                uint32_t depth, uint32_t ones)
{
    UNROLLED
    for (uint32_t first = 0; first < TILE_DEPTH; first += FRAGMENT_COLUMNS) {
        if (first % (TILE_DEPTH / 4) == 0 && first >= depth)
            break;
        uint32_t k = first + fragment_column(0);
        Fragment left = {{{a->data[tile_row(0)][k], a->data[tile_row(0)][k + 1]},
                          {a->data[tile_row(1)][k], a->data[tile_row(1)][k + 1]}}};
        UNROLLED
        for (uint32_t f = 0; f < TILE_FRAGMENTS; f++) {
            uint32_t column = tile_column(f, fragment_row(0));
            RightFragment right = {{b->data[column][k], b->data[column][k + 1]}};
            if (column == ones)
                right.at[0] = right.at[1] = 1;
            warp_mma(&sums->fragments[f], left, right, false);
        }
    }
}

INLINE TileSums block_multiply(const Gemm *gemm, GemmBlock block)
{
    __shared__ SharedTile a;
    __shared__ SharedTile b;
    TileSums sums = {{{{{0}}}}};
    LoadedTiles loaded = {{0}, {0}, {0}};
    load_tiles(&loaded, gemm, block, block.from);
    for (uint32_t from = block.from; from < block.until; from += TILE_DEPTH) {
        UNROLLED
        for (uint32_t n = 0; n < TILE_LOADS; n++)
            loaded.a[n] = !gemm->relu_mask || loaded.relu_mask[n] > 0 ? loaded.a[n] : 0;
        __syncthreads();
        share_tile(&a, loaded.a, gemm->a);
        share_tile(&b, loaded.b, gemm->b);
        __syncthreads();
        if (from + TILE_DEPTH < block.until)
            load_tiles(&loaded, gemm, block, from + TILE_DEPTH);
        warp_multiply_tiles(&sums, &a, &b, block.until - from, gemm->columns - block.left);
    }
    return sums;
}

/* Split-K's reduction. Each of a tile's blocks stores its partial sum. Whichever block does so last
 * adds them all up, in their own order, and gets true. */
INLINE bool block_sum_splits(TileSums *sums, const Gemm *gemm, uint32_t tile, uint32_t split)
{
    float *partials = gemm->partials + (size_t)tile * gemm->splits * TILE * TILE + threadIdx.x;
    UNROLLED
    for (uint32_t n = 0; n < THREAD_SUMS; n++) {
        partials[split * TILE * TILE + n * BLOCK] = *sum_at(sums, n);
        *sum_at(sums, n) = 0;
    }
    __threadfence();
    __syncthreads();
    /* The counter wraps round to zero, ready for the next launch. */
    uint32_t last = gemm->splits - 1;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(&gemm->arrivals[tile], last) == last))
        return false;
    __threadfence();
    for (uint32_t first = 0; first < gemm->splits; first += PARTIALS_AT_ONCE) {
        UNROLLED
        for (uint32_t n = 0; n < PARTIALS_AT_ONCE * THREAD_SUMS; n++)
            *sum_at(sums, n % THREAD_SUMS) +=
                first + n / THREAD_SUMS < gemm->splits
                    ? __ldcg(&partials[first * TILE * TILE + n * BLOCK])
                    : 0;
    }
    return true;
}

/* The row and the column of the output that a thread's n-th sum belongs to, which may be beyond it.
 */
INLINE uint32_t sum_row(GemmBlock block, uint32_t n)
{
    return block.top + tile_row(n / 2 % 2);
}

INLINE uint32_t sum_column(GemmBlock block, uint32_t n)
{
    return block.left + tile_column(n / 4, fragment_column(n % 2));
}

INLINE bool is_stored(const Gemm *gemm, GemmBlock block, uint32_t n)
{
    uint32_t columns = sum_row(block, n) < gemm->rows ? gemm->columns + !!gemm->row_sums : 0;
    return sum_column(block, n) < columns;
}

/* Scales the sums, adds the bias and the output's old values, applies ReLU and dropout, and stores.
 * All loads come first and have no branch between them, so that their latencies overlap. */
INLINE void store_tile(const Gemm *gemm, GemmBlock block, TileSums *sums)
{
    float *outs[THREAD_SUMS];
    UNROLLED
    for (uint32_t n = 0; n < THREAD_SUMS; n++) {
        uint32_t row = MIN(sum_row(block, n), gemm->rows - 1);
        uint32_t column = MIN(sum_column(block, n), gemm->columns);
        bool is_row_sum = gemm->row_sums && column == gemm->columns;
        outs[n] = (is_row_sum ? gemm->row_sums : gemm->out) +
                  (is_row_sum ? row : (size_t)row * gemm->columns + column);
        *sum_at(sums, n) *= gemm->scale;
    }
    if (gemm->bias) {
        UNROLLED
        for (uint32_t n = 0; n < THREAD_SUMS; n++)
            *sum_at(sums, n) += gemm->bias[MIN(sum_column(block, n), gemm->columns - 1)];
    }
    if (gemm->add) {
        UNROLLED
        for (uint32_t n = 0; n < THREAD_SUMS; n++)
            *sum_at(sums, n) += is_stored(gemm, block, n) ? *outs[n] : 0;
    }
    if (gemm->relu) {
        UNROLLED
        for (uint32_t n = 0; n < THREAD_SUMS; n++)
            *sum_at(sums, n) = fmaxf(*sum_at(sums, n), 0) *
                               dropout_factor(gemm->mask, (size_t)(outs[n] - gemm->out));
    }
    UNROLLED
    for (uint32_t n = 0; n < THREAD_SUMS; n++)
        if (is_stored(gemm, block, n))
            *outs[n] = *sum_at(sums, n);
}

KERNEL void gemm_kernel(GemmArgs op)
{
    const Gemm gemm = op.gemms[blockIdx.y];
    uint32_t split = blockIdx.x % gemm.splits;
    uint32_t tile = blockIdx.x / gemm.splits;
    GemmBlock block = {tile / gemm.tiles_across * TILE, tile % gemm.tiles_across * TILE,
                       split * gemm.split_depth, MIN((split + 1) * gemm.split_depth, gemm.depth)};
    if (block.top >= gemm.rows)
        return;
    TileSums sums = block_multiply(&gemm, block);
    if (gemm.splits == 1 || block_sum_splits(&sums, &gemm, tile, split))
        store_tile(&gemm, block, &sums);
}
