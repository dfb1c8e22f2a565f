/* Products with packed weights, quantized to 16-bit integers, of which a processor multiplies twice
 * as many at once as floats. Rows are cut into blocks of BLOCK_PAIRS pairs. Each block has a scale
 * that brings its norm to at most 2^15 for weights and 2^16 for inputs, so no 32-bit sum can
 * overflow. For weights that came from bfloat16 the scale is a power of two, which keeps all but
 * the smallest exact.
 *
 * A pair of integers fills one 32-bit word. Weights lie in panels of PANEL rows: for each block,
 * the rows' scales, then their first pairs, their second pairs, and so on.
 *
 * The including file may define PAIR_SUMS(sums, a, b), which adds each pair's two products. */
#pragma once

#include "tensor/cpu/kernel_gelu.h"
#include "tensor/cpu/kernel_packed.h"

#define MAX_QUANTIZED 32700.0F

enum { BLOCK_PAIRS = 48 };

/* The pairs in a row, which is padded to whole vectors. */
static inline size_t packed_pairs(size_t columns)
{
    return ceil_div(columns, 32) * 16;
}

/* A row's pairs and its scales. */
static size_t int16_weight_words(size_t columns)
{
    return packed_pairs(columns) + ceil_div(packed_pairs(columns), BLOCK_PAIRS);
}

static size_t int16_input_words(size_t columns)
{
    return odd_cache_lines(int16_weight_words(columns));
}

INLINE VectorU32 pair_sums(VectorU32 sums, VectorU32 a, VectorU32 b)
{
#ifdef PAIR_SUMS
    return (VectorU32)PAIR_SUMS(sums, a, b);
#else
    return sums +
           (VectorU32)((VectorI32)(a << 16) >> 16) * (VectorU32)((VectorI32)(b << 16) >> 16) +
           (VectorU32)((VectorI32)a >> 16) * (VectorU32)((VectorI32)b >> 16);
#endif
}

/* Scales a vector of `data` from `at` on. Adding 1.5 * 2^23 leaves the rounded integers in the low
 * bits. */
INLINE VectorU32 round_to_int(const float *data, size_t at, size_t count, float scale)
{
    return at < count ? (VectorU32)(load_partial(data + at, count - at) * scale + 0x1.8p23F)
                      : (VectorU32){0};
}

/* Whether every value is exactly a bfloat16. */
INLINE bool all_bfloat16(const float *data, size_t count)
{
    VectorU32 low = {0};
    for (size_t i = 0; i < count; i += LANES)
        low |= (VectorU32)load_partial(data + i, count - i) & 0xffff;
    return sum_lanes(WHERE(low > 0, splat(1))) == 0;
}

/* What to multiply a block by before rounding it. */
INLINE float block_scale(const float *data, size_t count, bool is_weights)
{
    Vector squares = {0};
    Vector max_squares = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector values = load_partial(data + i, count - i);
        squares += values * values;
        max_squares = vector_max(max_squares, values * values);
    }
    float squared_norm = sum_lanes(squares);
    if (!(squared_norm > MIN_NORM * MIN_NORM))
        return isnan(squared_norm) ? squared_norm : 1;
    if (is_weights)
        return all_bfloat16(data, count) ? exp2f(floorf(log2f(MAX_QUANTIZED / sqrtf(squared_norm))))
                                         : MAX_QUANTIZED / sqrtf(squared_norm);
    return MAX_QUANTIZED / sqrtf(MAX(max_lane(max_squares), squared_norm / 4));
}

/* Fills in int16_weight_words(): for each block the inverse of its scale, and its pairs. */
KERNEL void quantize_row(const float *row, size_t columns, bool is_weights, float *to)
{
    for (size_t first = 0; first < columns; first += 2 * (size_t)BLOCK_PAIRS) {
        size_t count = MIN(columns - first, 2 * (size_t)BLOCK_PAIRS);
        float scale = block_scale(row + first, count, is_weights);
        *to++ = 1 / scale;
        for (size_t i = 0; i < packed_pairs(count); i += LANES, to += LANES)
            store(to, (Vector)((round_to_int(row + first, 2 * i, count, scale) & 0xffff) |
                               round_to_int(row + first, 2 * i + LANES, count, scale) << 16));
    }
}

KERNEL void int16_quantize_inputs(const float *in, size_t rows, size_t columns, float *to,
                                  float *scratch UNUSED)
{
    for (size_t r = 0; r < rows; r++)
        quantize_row(in + r * columns, columns, false, to + r * int16_input_words(columns));
}

KERNEL void int16_quantize_weights(float *panels, size_t first, size_t rows, size_t columns,
                                   const float *data, float *scratch)
{
    const size_t size = int16_weight_words(columns);
    for (size_t r = first; r < first + rows; r++, data += columns) {
        float *lane = panels + r / PANEL * PANEL * size + r % PANEL;
        quantize_row(data, columns, true, scratch);
        for (size_t k = 0; k < size; k++)
            memcpy(lane + k * PANEL, scratch + k, sizeof(float));
    }
}

/* Adds one block's products to a tile. `rows` is a constant wherever this is inlined. */
INLINE void add_block_products(const float *a, size_t a_stride, const float *b, size_t pairs,
                               const size_t rows, float *out)
{
    VectorU32 sums[TILE_ROWS][PANEL_VECTORS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[r][v] = (VectorU32){0};
    }
    const float *left = a + 1;
    for (const float *right = b + PANEL; right <= b + pairs * PANEL; left++, right += PANEL) {
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            uint32_t pair = 0;
            memcpy(&pair, left + r * a_stride, sizeof pair);
            UNROLLED
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                sums[r][v] = pair_sums(sums[r][v], pair + (VectorU32){0},
                                       (VectorU32)load(right + v * LANES));
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++) {
            float *data = out + r * PANEL + v * LANES;
            store(data, load(data) + __builtin_convertvector((VectorI32)sums[r][v], Vector) *
                                         (load(b + v * LANES) * a[r * a_stride]));
        }
    }
}

INLINE size_t int16_tile(const float *a, const float *b, size_t depth, const size_t rows,
                         float *out)
{
    const size_t pairs = packed_pairs(depth);
    UNROLLED
    for (size_t i = 0; i < rows * PANEL; i += LANES)
        store(out + i, (Vector){0});
    for (size_t done = 0, at = 0; done < pairs; done += BLOCK_PAIRS, at += BLOCK_PAIRS + 1)
        add_block_products(a + at, int16_input_words(depth), b + at * PANEL,
                           MIN(pairs - done, BLOCK_PAIRS), rows, out);
    return rows;
}

/* Multiplies as many of the `rows` as fit one tile, and returns how many. */
KERNEL __attribute__((noinline)) size_t int16_sums(const float *a, const float *b, size_t depth,
                                                   size_t rows, float *out)
{
    if (rows >= TILE_ROWS)
        return int16_tile(a, b, depth, TILE_ROWS, out);
    if (rows >= 3)
        return int16_tile(a, b, depth, 3, out);
    return int16_tile(a, b, depth, 1, out);
}

KERNEL size_t next_int16_tile(const PackedGemm *gemm, const PackedTile *tile, size_t rows)
{
    float sums[TILE_ROWS * PANEL];
    rows = int16_sums(tile->inputs, tile->panel, gemm->depth, rows, sums);
    const PackedGemm op = *gemm;
    const PackedTile to = *tile;
    for (size_t r = 0; r < rows; r++) {
        float *out = to.out + r * op.out_stride;
        for (size_t c = 0; c < to.columns; c += LANES) {
            Vector data = load(sums + r * PANEL + c);
            if (to.bias)
                data += load_partial(to.bias + c, to.columns - c);
            if (op.gelu)
                data = gelu(data);
            if (op.add)
                data += load_partial(out + c, to.columns - c);
            store_partial(out + c, to.columns - c, data);
        }
    }
    return rows;
}

KERNEL void int16_multiply(const PackedGemm *gemm)
{
    multiply_by_tiles(gemm, int16_weight_words(gemm->depth), int16_input_words(gemm->depth),
                      next_int16_tile);
}

static const PackedKernels int16_kernels = {int16_weight_words, int16_input_words,
                                            int16_quantize_weights, int16_quantize_inputs,
                                            int16_multiply};
