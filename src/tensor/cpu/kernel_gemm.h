/* The CPU's GEMM kernel, blocked for registers and the L1 cache. A panel of b, PANEL columns wide,
 * is packed into a buffer that stays in L1. The matrix a is read in place, with any strides. Each
 * tile of the output is summed in registers, and gets its epilogue as it is stored. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

enum {
    TILE_ROWS = 6,
    PANEL_DEPTH = PANEL > 32 ? 128 : 256, /* so that a packed panel takes at most 32 KB */
    SPILL_ROWS = 48,
};

/* A product whose `b` and `out` are `vectors` whole vectors wide, at most PANEL_VECTORS. */
typedef struct {
    StridedMatrix a;
    const float *b;
    size_t b_stride;
    float *out;
    size_t out_stride;
    size_t rows, vectors, depth;
    Epilogue epilogue;
    size_t mask_stride; /* the row stride of the dropout mask's indices */
} Panel;

INLINE Vector bias_and_relu(Vector sum, const Epilogue *epilogue, const float *bias, size_t left,
                            size_t mask_index)
{
    if (epilogue->bias)
        sum += load_partial(bias, left);
    return epilogue->relu ? apply_dropout(vector_max(sum, (Vector){0}), epilogue->mask, mask_index)
                          : sum;
}

/* The micro-kernel: `rows` rows of the output, from row `first`. `rows` and `vectors` are constants
 * wherever this is inlined, so the sums stay in registers. */
INLINE void multiply_tile(const Panel *panel, size_t first, const size_t rows, const size_t vectors)
{
    Vector sums[TILE_ROWS][PANEL_VECTORS];
    float *out = panel->out + first * panel->out_stride;
    const size_t out_stride = panel->out_stride;
    const bool add = panel->epilogue.add;
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = add ? load(out + r * out_stride + v * LANES) : (Vector){0};
    }
    const float *a = panel->a.data + first * panel->a.row_stride;
    const float *b = panel->b;
    const size_t a_stride = panel->a.row_stride;
    const size_t a_step = panel->a.column_stride;
    const size_t b_stride = panel->b_stride;
#pragma GCC unroll 2
    for (size_t k = panel->depth; k > 0; k--, a += a_step, b += b_stride) {
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] += a[r * a_stride] * load(b + v * LANES);
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            store(out + r * out_stride + v * LANES, sums[r][v]);
    }
    if (!panel->epilogue.bias && !panel->epilogue.relu)
        return;
    const Epilogue epilogue = panel->epilogue;
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            float *at = out + r * out_stride + v * LANES;
            store(at, bias_and_relu(load(at), &epilogue,
                                    epilogue.bias ? epilogue.bias + v * LANES : NULL, LANES,
                                    (first + r) * panel->mask_stride + v * LANES));
        }
    }
}

INLINE void multiply_tiles(const Panel *panel, const size_t vectors)
{
    size_t first = 0;
    /* Eight rows go faster as two fours than as six and two. */
    for (; first + TILE_ROWS <= panel->rows && first + 8 != panel->rows; first += TILE_ROWS)
        multiply_tile(panel, first, TILE_ROWS, vectors);
    for (; first + 4 <= panel->rows; first += 4)
        multiply_tile(panel, first, 4, vectors);
    if (panel->rows - first == 3)
        multiply_tile(panel, first, 3, vectors);
    else if (panel->rows - first == 2)
        multiply_tile(panel, first, 2, vectors);
    else if (panel->rows - first == 1)
        multiply_tile(panel, first, 1, vectors);
}

KERNEL __attribute__((noinline)) void multiply_panel(const Panel *panel)
{
    if (panel->vectors == PANEL_VECTORS)
        multiply_tiles(panel, PANEL_VECTORS);
#if PANEL_VECTORS == 4
    else if (panel->vectors == 3)
        multiply_tiles(panel, 3);
    else if (panel->vectors == 2)
        multiply_tiles(panel, 2);
#endif
    else
        multiply_tiles(panel, 1);
}

/* Copies rows of `columns` floats, and pads each with zeros to whole vectors. */
KERNEL void copy_padded(float *to, size_t to_stride, const float *from, size_t from_stride,
                        size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c += LANES)
            store(to + r * to_stride + c, load_partial(from + r * from_stride + c, columns - c));
}

/* The reverse: copies padded rows without their padding. */
KERNEL void copy_trimmed(float *to, size_t to_stride, const float *from, size_t from_stride,
                         size_t rows, size_t columns)
{
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c += LANES)
            store_partial(to + r * to_stride + c, columns - c, load(from + r * from_stride + c));
}

/* Writes the transpose of `rows` rows, at most PANEL, as a panel padded with zeros. */
KERNEL void pack_transposed(float *panel, const float *from, size_t from_stride, size_t rows,
                            size_t columns, float scale)
{
    for (size_t c = 0; rows % LANES && c < columns; c++)
        store(panel + c * PANEL + rows / LANES * LANES, (Vector){0});
    transpose(panel, PANEL, from, from_stride, rows, columns, scale);
}

/* For a panel whose `columns` end inside a vector: the output passes through a padded buffer. */
KERNEL void multiply_ragged(const Panel *panel, size_t columns)
{
    float spill[SPILL_ROWS * PANEL];
    float bias[PANEL];
    Panel part = *panel;
    part.out = spill;
    part.out_stride = PANEL;
    if (panel->epilogue.bias) {
        copy_padded(bias, PANEL, panel->epilogue.bias, 0, 1, columns);
        part.epilogue.bias = bias;
    }
    for (size_t first = 0; first < panel->rows; first += SPILL_ROWS) {
        float *out = panel->out + first * panel->out_stride;
        part.rows = MIN(panel->rows - first, SPILL_ROWS);
        part.a.data = panel->a.data + first * panel->a.row_stride;
        part.epilogue.mask.seed =
            panel->epilogue.mask.seed + (uint32_t)(first * panel->mask_stride);
        if (part.epilogue.add)
            copy_padded(spill, PANEL, out, panel->out_stride, part.rows, columns);
        multiply_panel(&part);
        copy_trimmed(out, panel->out_stride, spill, PANEL, part.rows, columns);
    }
}

KERNEL void multiply(const Gemm *gemm)
{
    float packed[PANEL_DEPTH * PANEL] __attribute__((aligned(CPU_ALIGNMENT)));
    size_t done = 0;
    do {
        size_t depth = MIN(gemm->depth - done, PANEL_DEPTH);
        for (size_t column = 0; column < gemm->columns; column += PANEL) {
            size_t columns = MIN(gemm->columns - column, PANEL);
            const float *b =
                gemm->b.data + done * gemm->b.row_stride + column * gemm->b.column_stride;
            bool is_packed =
                gemm->b.column_stride == 1 && gemm->b.row_stride == PANEL && columns == PANEL;
            if (gemm->b.column_stride != 1)
                pack_transposed(packed, b, gemm->b.column_stride, columns, depth, 1);
            else if (!is_packed)
                copy_padded(packed, PANEL, b, gemm->b.row_stride, depth, columns);
            Panel panel = {.a = gemm->a,
                           .b = is_packed ? b : packed,
                           .b_stride = PANEL,
                           .out = gemm->out + column,
                           .out_stride = gemm->out_stride,
                           .rows = gemm->rows,
                           .vectors = vectors_for(columns),
                           .depth = depth,
                           .mask_stride = gemm->out_stride};
            panel.a.data += done * gemm->a.column_stride;
            if (done + depth == gemm->depth) {
                panel.epilogue = gemm->epilogue;
                panel.epilogue.bias = gemm->epilogue.bias ? gemm->epilogue.bias + column : NULL;
                panel.epilogue.mask.seed += (uint32_t)column;
            }
            panel.epilogue.add = gemm->epilogue.add || done > 0;
            if (columns % LANES)
                multiply_ragged(&panel, columns);
            else
                multiply_panel(&panel);
        }
        done += depth;
    } while (done < gemm->depth);
}

KERNEL void apply_epilogue(const Gemm *gemm)
{
    const Epilogue *epilogue = &gemm->epilogue;
    for (size_t r = 0; r < gemm->rows; r++) {
        for (size_t c = 0; c < gemm->columns; c += LANES) {
            float *at = gemm->out + r * gemm->out_stride + c;
            size_t left = gemm->columns - c;
            store_partial(at, left,
                          bias_and_relu(load_partial(at, left), epilogue,
                                        epilogue->bias ? epilogue->bias + c : NULL, left,
                                        r * gemm->out_stride + c));
        }
    }
}
