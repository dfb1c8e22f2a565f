/* Products with frozen weights, in 16-bit integers, of which a processor multiplies twice as many
 * as it does floats. Rows are cut into blocks, each with a scale that brings its length to at most
 * 2^15 for weights and 2^16 for inputs, so no sum can overflow. For bfloat16 weights it is a power
 * of two, which leaves all but the smallest exact.
 *
 * Two integers share 32 bits. Weights lie in panels of PANEL rows: for each block those rows'
 * scales, and then their first pairs, second pairs, and so on.
 *
 * The including file may define PAIR_SUMS(sums, a, b), which adds each pair's two products. */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

#define LARGEST_WHOLE 32700.0F
#define MIN_LENGTH 1e-15F /* of a block; the squares of a shorter one underflow */

typedef int32_t Whole __attribute__((vector_size(sizeof(int32_t) * LANES)));

INLINE Bits pair_sums(Bits sums, Bits a, Bits b)
{
#ifdef PAIR_SUMS
    return (Bits)PAIR_SUMS(sums, a, b);
#else
    return sums + (Bits)((Whole)(a << 16) >> 16) * (Bits)((Whole)(b << 16) >> 16) +
           (Bits)((Whole)a >> 16) * (Bits)((Whole)b >> 16);
#endif
}

INLINE Bits rounded(const float *cells, size_t at, size_t count, float scale)
{
    return at < count ? (Bits)(load_some(cells + at, count - at) * scale + 0x1.8p23F) : (Bits){0};
}

/* Whether they are all bfloat16s. */
INLINE bool is_coarse(const float *cells, size_t count)
{
    Bits low = {0};
    for (size_t i = 0; i < count; i += LANES)
        low |= (Bits)load_some(cells + i, count - i) & 0xffff;
    return total(WHERE(low > 0, splat(1))) == 0;
}

INLINE float block_scale(const float *cells, size_t count, bool of_weights)
{
    Vector squares = {0};
    Vector tops = {0};
    for (size_t i = 0; i < count; i += LANES) {
        Vector some = load_some(cells + i, count - i);
        squares += some * some;
        tops = larger(tops, some * some);
    }
    float all = total(squares);
    if (!(all > MIN_LENGTH * MIN_LENGTH))
        return isnan(all) ? all : 1;
    if (of_weights)
        return is_coarse(cells, count) ? exp2f(floorf(log2f(LARGEST_WHOLE / sqrtf(all))))
                                       : LARGEST_WHOLE / sqrtf(all);
    return LARGEST_WHOLE / sqrtf(MAX(largest(tops), all / 4));
}

/* Fills in packed_row_size() cells: for each block what undoes its scaling, and its pairs. */
KERNEL void round_row(const float *row, size_t columns, bool of_weights, float *to)
{
    for (size_t first = 0; first < columns; first += 2 * (size_t)BLOCK_PAIRS) {
        size_t count = MIN(columns - first, 2 * (size_t)BLOCK_PAIRS);
        float scale = block_scale(row + first, count, of_weights);
        *to++ = 1 / scale;
        for (size_t i = 0; i < packed_pairs(count); i += LANES, to += LANES)
            store(to, (Vector)((rounded(row + first, 2 * i, count, scale) & 0xffff) |
                               rounded(row + first, 2 * i + LANES, count, scale) << 16));
    }
}

KERNEL void freeze(float *panels, size_t first, size_t rows, size_t columns, const float *cells,
                   float *scratch)
{
    const size_t size = packed_row_size(columns);
    for (size_t r = first; r < first + rows; r++, cells += columns) {
        float *lane = panels + r / PANEL * PANEL * size + r % PANEL;
        round_row(cells, columns, true, scratch);
        for (size_t k = 0; k < size; k++)
            memcpy(lane + k * PANEL, scratch + k, sizeof(float));
    }
}

/* By Abramowitz and Stegun's 7.1.26 for the error function, which is right to 2e-7. */
INLINE Vector gelu(Vector x)
{
    Vector size = larger(x, -x);
    Vector t = 1 / (1 + 0.3275911F * 0.70710678F * size);
    Vector series =
        t * (0.254829592F +
             t * (-0.284496736F + t * (1.421413741F + t * (-1.453152027F + t * 1.061405429F))));
    return larger(x, (Vector){0}) - 0.5F * size * series * exponential(-0.5F * x * x);
}

/* Adds one block's products to `out`. `rows` is a constant wherever this is expanded. */
INLINE void frozen_block(const float *a, size_t a_row, const float *b, size_t pairs,
                         const size_t rows, float *out)
{
    Bits sums[TILE_ROWS][PANEL_VECTORS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[r][v] = (Bits){0};
    }
    const float *left = a + 1;
    for (const float *right = b + PANEL; right <= b + pairs * PANEL; left++, right += PANEL) {
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            uint32_t pair = 0;
            memcpy(&pair, left + r * a_row, sizeof pair);
            UNROLLED
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                sums[r][v] = pair_sums(sums[r][v], pair + (Bits){0}, (Bits)load(right + v * LANES));
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++) {
            float *cells = out + r * PANEL + v * LANES;
            store(cells, load(cells) + __builtin_convertvector((Whole)sums[r][v], Vector) *
                                           (load(b + v * LANES) * a[r * a_row]));
        }
    }
}

INLINE size_t frozen_tile(const float *a, const float *b, size_t depth, const size_t rows,
                          float *out)
{
    const size_t pairs = packed_pairs(depth);
    UNROLLED
    for (size_t i = 0; i < rows * PANEL; i += LANES)
        store(out + i, (Vector){0});
    for (size_t done = 0, at = 0; done < pairs; done += BLOCK_PAIRS, at += BLOCK_PAIRS + 1)
        frozen_block(a + at, packed_row_stride(depth), b + at * PANEL,
                     MIN(pairs - done, BLOCK_PAIRS), rows, out);
    return rows;
}

/* Does as many of the rows as one tile takes, and returns how many. */
KERNEL __attribute__((noinline)) size_t frozen_tiles(const float *a, const float *b, size_t depth,
                                                     size_t rows, float *out)
{
    return rows >= TILE_ROWS ? frozen_tile(a, b, depth, TILE_ROWS, out)
           : rows >= 3       ? frozen_tile(a, b, depth, 3, out)
                             : frozen_tile(a, b, depth, 1, out);
}

INLINE void finish_frozen_row(const PackedGemm *product, const float *sums, size_t column,
                              float *out)
{
    for (size_t c = column; c < MIN(column + PANEL, product->end); c += LANES) {
        Vector cells = load(sums + c - column);
        if (product->bias)
            cells += load_some(product->bias + c, product->end - c);
        if (product->gelu)
            cells = gelu(cells);
        if (product->add)
            cells += load_some(out + c, product->end - c);
        store_some(out + c, product->end - c, cells);
    }
}

KERNEL void frozen_product(const PackedGemm *whole)
{
    const PackedGemm product = *whole;
    const size_t a_row = packed_row_stride(product.depth);
    float *a = product.scratch;
    for (size_t r = 0; r < product.rows; r++)
        round_row(product.in + r * product.depth, product.depth, false, a + r * a_row);
    for (size_t column = product.first; column < product.end; column += PANEL) {
        const float *panel = product.panels + column * packed_row_size(product.depth);
        for (size_t row = 0; row < product.rows;) {
            float sums[TILE_ROWS * PANEL];
            size_t rows =
                frozen_tiles(a + row * a_row, panel, product.depth, product.rows - row, sums);
            for (size_t r = 0; r < rows; r++, row++)
                finish_frozen_row(&product, sums + r * PANEL, column,
                                  product.out + row * product.out_stride);
        }
    }
}
