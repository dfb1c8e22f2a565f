/* Products with frozen weights, in 16-bit integers, of which a processor multiplies twice as many
 * as it does floats. Each row of either side is scaled to the same length just under 2^15, so no
 * sum can overflow, and a cell is right to about 1e-5 of the two rows' lengths multiplied.
 *
 * Two integers share 32 bits. Weights lie in panels: a scale for each of PANEL rows, and then those
 * rows' first pairs, second pairs, and so on.
 *
 * The including file may define PAIR_SUMS(sums, a, b), which adds each pair's two products. */
#pragma once

#include "compute/cpu/kernel_product.h"

#define ROW_LENGTH 32000.0F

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

/* Fills in frozen_pairs() cells, and returns what undoes the scaling. */
KERNEL float round_row(const float *row, size_t count, float *pairs)
{
    Vector squares = {0};
    for (size_t i = 0; i < count; i += LANES)
        squares += load_some(row + i, count - i) * load_some(row + i, count - i);
    float length = sqrtf(total(squares));
    float scale = length > 0 ? ROW_LENGTH / length : 0;
    for (size_t i = 0; i < frozen_pairs(count); i += LANES)
        store(pairs + i, (Vector)((rounded(row, 2 * i, count, scale) & 0xffff) |
                                  rounded(row, 2 * i + LANES, count, scale) << 16));
    return length / ROW_LENGTH;
}

KERNEL void freeze(float *panels, size_t first, size_t rows, size_t columns, const float *cells,
                   float *scratch)
{
    const size_t pairs = frozen_pairs(columns);
    for (size_t r = first; r < first + rows; r++, cells += columns) {
        float *lane = panels + r / PANEL * PANEL * (pairs + 1) + r % PANEL;
        *lane = round_row(cells, columns, scratch);
        for (size_t k = 0; k < pairs; k++)
            memcpy(lane + (k + 1) * PANEL, scratch + k, sizeof(float));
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

/* `rows` is a constant wherever this is expanded. */
INLINE void frozen_tile(const float *a, const float *b, size_t pairs, const size_t rows, float *out)
{
    Bits sums[TILE_ROWS][PANEL_VECTORS];
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums[r][v] = (Bits){0};
    }
    for (size_t k = pairs; k > 0; k--, a++, b += PANEL) {
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            uint32_t pair = 0;
            memcpy(&pair, a + r * (pairs + FROZEN_MARGIN), sizeof pair);
            UNROLLED
            for (size_t v = 0; v < PANEL_VECTORS; v++)
                sums[r][v] = pair_sums(sums[r][v], pair + (Bits){0}, (Bits)load(b + v * LANES));
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            store(out + r * PANEL + v * LANES, __builtin_convertvector((Whole)sums[r][v], Vector));
    }
}

/* Does as many of the rows as one tile takes, and returns how many. */
KERNEL __attribute__((noinline)) size_t frozen_tiles(const float *a, const float *b, size_t pairs,
                                                     size_t rows, float *out)
{
    if (rows >= TILE_ROWS) {
        frozen_tile(a, b, pairs, TILE_ROWS, out);
        return TILE_ROWS;
    }
    if (rows >= 3) {
        frozen_tile(a, b, pairs, 3, out);
        return 3;
    }
    frozen_tile(a, b, pairs, 1, out);
    return 1;
}

KERNEL void frozen_product(const FrozenProduct *product)
{
    const size_t pairs = frozen_pairs(product->depth);
    const size_t a_row = pairs + FROZEN_MARGIN; /* its scale follows each row */
    float *a = product->scratch;
    for (size_t r = 0; r < product->rows; r++)
        a[r * a_row + pairs] =
            round_row(product->in + r * product->depth, product->depth, a + r * a_row);
    for (size_t column = product->first; column < product->end; column += PANEL) {
        const float *panel = product->panels + column * (pairs + 1);
        for (size_t row = 0; row < product->rows;) {
            float sums[TILE_ROWS * PANEL];
            size_t rows =
                frozen_tiles(a + row * a_row, panel + PANEL, pairs, product->rows - row, sums);
            for (size_t r = 0; r < rows; r++, row++) {
                for (size_t c = column; c < MIN(column + PANEL, product->end); c += LANES) {
                    Vector cells = load(sums + r * PANEL + c - column) * load(panel + c - column) *
                                   a[row * a_row + pairs];
                    if (product->bias)
                        cells += load_some(product->bias + c, product->end - c);
                    store_some(product->out + row * product->out_row + c, product->end - c,
                               product->gelu ? gelu(cells) : cells);
                }
            }
        }
    }
}
