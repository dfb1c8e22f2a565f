/* What the products with packed weights share, whatever their integers (kernel_int16.h,
 * kernel_int8.h): the loop over panels of weights and tiles of inputs. */
#pragma once

#include "tensor/cpu/kernel_gemm.h"

#define MIN_NORM 1e-15F /* the squares of smaller values underflow */

typedef int32_t VectorI32 __attribute__((vector_size(sizeof(int32_t) * LANES)));

/* Rounds up a row's words to an odd number of cache lines, so that neighbouring rows do not compete
 * for the same cache sets. */
static inline size_t odd_cache_lines(size_t words)
{
    const size_t line = CPU_ALIGNMENT / sizeof(float);
    return (ceil_div(words, line) | 1) * line;
}

/* The product of up to TILE_ROWS quantized rows of inputs with one panel of weights. */
typedef struct {
    const float *inputs, *panel;
    size_t columns;    /* of the panel that are wanted */
    const float *bias; /* of the first of them, or NULL */
    float *out;
    /* This tile's share of the next panel, which it may prefetch: an address, and the bytes to go
     * on by for each PANEL words that it multiplies. */
    const char *prefetch;
    size_t prefetch_step;
} PackedTile;

/* Multiplies and stores as many of the `rows` as fit one tile, and returns how many. */
typedef size_t TileKernel(const PackedGemm *gemm, const PackedTile *tile, size_t rows);

/* Each panel of weights is read from memory once, and serves all the rows. */
INLINE void multiply_by_tiles(const PackedGemm *gemm, size_t weight_words, size_t input_words,
                              TileKernel *next_tile)
{
    size_t share = MIN(PANEL * sizeof(float) / ceil_div(gemm->rows, TILE_ROWS), CPU_ALIGNMENT);
    for (size_t column = gemm->first; column < gemm->end; column += PANEL) {
        PackedTile tile = {.panel = gemm->panels + column * weight_words,
                           .columns = MIN(gemm->end - column, PANEL),
                           .bias = gemm->bias ? gemm->bias + column : NULL,
                           .prefetch_step = column + PANEL < gemm->end ? share : 0};
        const char *next_panel = (const char *)(tile.panel + PANEL * weight_words);
        for (size_t row = 0; row < gemm->rows; row += next_tile(gemm, &tile, gemm->rows - row)) {
            tile.inputs = gemm->inputs + row * input_words;
            tile.out = gemm->out + row * gemm->out_stride + column;
            tile.prefetch = next_panel + row / TILE_ROWS * tile.prefetch_step * weight_words;
        }
    }
}
