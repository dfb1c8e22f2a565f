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
#include "tensor/cpu/kernel_gemm.h"

#define MAX_QUANTIZED 32700.0F
#define MIN_NORM 1e-15F /* the squares of a block with a smaller norm underflow */

typedef int32_t VectorI32 __attribute__((vector_size(sizeof(int32_t) * LANES)));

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

/* Fills in packed_row_size() words: for each block the inverse of its scale, and its pairs. */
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

KERNEL void quantize(float *panels, size_t first, size_t rows, size_t columns, const float *data,
                     float *scratch)
{
    const size_t size = packed_row_size(columns);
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

INLINE size_t packed_tile(const float *a, const float *b, size_t depth, const size_t rows,
                          float *out)
{
    const size_t pairs = packed_pairs(depth);
    UNROLLED
    for (size_t i = 0; i < rows * PANEL; i += LANES)
        store(out + i, (Vector){0});
    for (size_t done = 0, at = 0; done < pairs; done += BLOCK_PAIRS, at += BLOCK_PAIRS + 1)
        add_block_products(a + at, packed_row_stride(depth), b + at * PANEL,
                           MIN(pairs - done, BLOCK_PAIRS), rows, out);
    return rows;
}

/* Multiplies as many of the `rows` as fit one tile, and returns how many. */
KERNEL __attribute__((noinline)) size_t next_packed_tile(const float *a, const float *b,
                                                         size_t depth, size_t rows, float *out)
{
    if (rows >= TILE_ROWS)
        return packed_tile(a, b, depth, TILE_ROWS, out);
    if (rows >= 3)
        return packed_tile(a, b, depth, 3, out);
    return packed_tile(a, b, depth, 1, out);
}

/* Stores one row of a tile, after the bias and GELU. */
INLINE void store_packed_row(const PackedGemm *gemm, const float *sums, size_t column, float *out)
{
    for (size_t c = column; c < MIN(column + PANEL, gemm->end); c += LANES) {
        Vector data = load(sums + c - column);
        if (gemm->bias)
            data += load_partial(gemm->bias + c, gemm->end - c);
        if (gemm->gelu)
            data = gelu(data);
        if (gemm->add)
            data += load_partial(out + c, gemm->end - c);
        store_partial(out + c, gemm->end - c, data);
    }
}

KERNEL void packed_multiply(const PackedGemm *whole)
{
    const PackedGemm gemm = *whole;
    const size_t a_stride = packed_row_stride(gemm.depth);
    float *a = gemm.scratch;
    for (size_t r = 0; r < gemm.rows; r++)
        quantize_row(gemm.in + r * gemm.depth, gemm.depth, false, a + r * a_stride);
    for (size_t column = gemm.first; column < gemm.end; column += PANEL) {
        const float *panel = gemm.panels + column * packed_row_size(gemm.depth);
        for (size_t row = 0; row < gemm.rows;) {
            float sums[TILE_ROWS * PANEL];
            size_t rows =
                next_packed_tile(a + row * a_stride, panel, gemm.depth, gemm.rows - row, sums);
            for (size_t r = 0; r < rows; r++, row++)
                store_packed_row(&gemm, sums + r * PANEL, column, gemm.out + row * gemm.out_stride);
        }
    }
}
