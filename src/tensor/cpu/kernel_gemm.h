/* Matrix products. A panel of b, a few vectors wide, is copied to where it stays in the first
 * cache; a is read where it lies, in any order; and each tile of the result is summed in registers
 * and finished on its way out. */
#pragma once

#include "tensor/cpu/kernel_simd.h"

enum {
    TILE_ROWS = 6,
    PANEL_DEPTH = 16384 / sizeof(float) / PANEL < 128 ? 128 : 256,
    SPILL_ROWS = 48
};

/* A product whose b and `out` are whole vectors wide, at most PANEL_VECTORS. */
typedef struct {
    StridedMatrix a;
    const float *b;
    size_t b_row;
    float *out;
    size_t out_row;
    size_t rows, vectors, depth;
    Epilogue finish;
    size_t mask_row; /* the stride by which the mask's cells are numbered */
} Panel;

INLINE Vector finished(Vector sum, const Epilogue *finish, const float *bias, size_t left,
                       size_t cell)
{
    if (finish->bias)
        sum += load_some(bias, left);
    return finish->relu ? masked(larger(sum, (Vector){0}), finish->mask, cell) : sum;
}

/* `rows` and `vectors` are constants wherever this is expanded. */
INLINE void tile(const Panel *panel, size_t first, const size_t rows, const size_t vectors)
{
    Vector sums[TILE_ROWS][PANEL_VECTORS];
    float *out = panel->out + first * panel->out_row;
    const size_t out_row = panel->out_row;
    const bool add = panel->finish.add;
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = add ? load(out + r * out_row + v * LANES) : (Vector){0};
    }
    const float *a = panel->a.data + first * panel->a.row_stride;
    const float *b = panel->b;
    const size_t a_row = panel->a.row_stride;
    const size_t a_column = panel->a.column_stride;
    const size_t b_row = panel->b_row;
#pragma GCC unroll 2
    for (size_t k = panel->depth; k > 0; k--, a += a_column, b += b_row) {
        UNROLLED
        for (size_t r = 0; r < rows; r++) {
            UNROLLED
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] += a[r * a_row] * load(b + v * LANES);
        }
    }
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++)
            store(out + r * out_row + v * LANES, sums[r][v]);
    }
    if (!panel->finish.bias && !panel->finish.relu)
        return;
    const Epilogue finish = panel->finish;
    for (size_t r = 0; r < rows; r++) {
        UNROLLED
        for (size_t v = 0; v < vectors; v++) {
            float *cells = out + r * out_row + v * LANES;
            store(cells,
                  finished(load(cells), &finish, finish.bias ? finish.bias + v * LANES : NULL,
                           LANES, (first + r) * panel->mask_row + v * LANES));
        }
    }
}

INLINE void tiles(const Panel *panel, const size_t vectors)
{
    size_t first = 0;
    /* Eight rows go faster as two fours than as six and two. */
    for (; first + TILE_ROWS <= panel->rows && first + 8 != panel->rows; first += TILE_ROWS)
        tile(panel, first, TILE_ROWS, vectors);
    for (; first + 4 <= panel->rows; first += 4)
        tile(panel, first, 4, vectors);
    if (panel->rows - first == 3)
        tile(panel, first, 3, vectors);
    else if (panel->rows - first == 2)
        tile(panel, first, 2, vectors);
    else if (panel->rows - first == 1)
        tile(panel, first, 1, vectors);
}

KERNEL __attribute__((noinline)) void multiply_panel(const Panel *panel)
{
    if (panel->vectors == PANEL_VECTORS)
        tiles(panel, PANEL_VECTORS);
#if PANEL_VECTORS == 4
    else if (panel->vectors == 3)
        tiles(panel, 3);
    else if (panel->vectors == 2)
        tiles(panel, 2);
#endif
    else
        tiles(panel, 1);
}

/* Rows of `columns` cells, each padded with zeros to whole vectors. */
KERNEL void copy_padded(float *to, size_t to_row, const float *from, size_t from_row, size_t rows,
                        size_t columns)
{
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c += LANES)
            store(to + r * to_row + c, load_some(from + r * from_row + c, columns - c));
}

KERNEL void copy_trimmed(float *to, size_t to_row, const float *from, size_t from_row, size_t rows,
                         size_t columns)
{
    for (size_t r = 0; r < rows; r++)
        for (size_t c = 0; c < columns; c += LANES)
            store_some(to + r * to_row + c, columns - c, load(from + r * from_row + c));
}

/* The transpose of `rows` rows, at most PANEL, as a panel padded with zeros. */
KERNEL void pack_transposed(float *panel, const float *from, size_t from_row, size_t rows,
                            size_t columns, float scale)
{
    for (size_t c = 0; rows % LANES && c < columns; c++)
        store(panel + c * PANEL + rows / LANES * LANES, (Vector){0});
    transpose(panel, PANEL, from, from_row, rows, columns, scale);
}

/* For a panel that ends inside a vector: its rows pass through a wider array. */
KERNEL void multiply_ragged(const Panel *panel, size_t columns)
{
    float spill[SPILL_ROWS * PANEL];
    float bias[PANEL];
    Panel part = *panel;
    part.out = spill;
    part.out_row = PANEL;
    if (panel->finish.bias) {
        copy_padded(bias, PANEL, panel->finish.bias, 0, 1, columns);
        part.finish.bias = bias;
    }
    for (size_t first = 0; first < panel->rows; first += SPILL_ROWS) {
        float *out = panel->out + first * panel->out_row;
        part.rows = MIN(panel->rows - first, SPILL_ROWS);
        part.a.data = panel->a.data + first * panel->a.row_stride;
        part.finish.mask.seed = panel->finish.mask.seed + (uint32_t)(first * panel->mask_row);
        if (part.finish.add)
            copy_padded(spill, PANEL, out, panel->out_row, part.rows, columns);
        multiply_panel(&part);
        copy_trimmed(out, panel->out_row, spill, PANEL, part.rows, columns);
    }
}

KERNEL void product(const Gemm *whole)
{
    float packed[PANEL_DEPTH * PANEL] __attribute__((aligned(CPU_ALIGNMENT)));
    size_t deep = 0;
    do {
        size_t depth = MIN(whole->depth - deep, PANEL_DEPTH);
        for (size_t column = 0; column < whole->columns; column += PANEL) {
            size_t columns = MIN(whole->columns - column, PANEL);
            const float *b =
                whole->b.data + deep * whole->b.row_stride + column * whole->b.column_stride;
            if (whole->b.column_stride == 1)
                copy_padded(packed, PANEL, b, whole->b.row_stride, depth, columns);
            else
                pack_transposed(packed, b, whole->b.column_stride, columns, depth, 1);
            Panel panel = {whole->a,
                           packed,
                           PANEL,
                           whole->out + column,
                           whole->out_stride,
                           whole->rows,
                           vectors_for(columns),
                           depth,
                           {0},
                           whole->out_stride};
            panel.a.data += deep * whole->a.column_stride;
            if (deep + depth == whole->depth) {
                panel.finish = whole->epilogue;
                panel.finish.bias = whole->epilogue.bias ? whole->epilogue.bias + column : NULL;
                panel.finish.mask.seed += (uint32_t)column;
            }
            panel.finish.add = whole->epilogue.add || deep > 0;
            if (columns % LANES)
                multiply_ragged(&panel, columns);
            else
                multiply_panel(&panel);
        }
        deep += depth;
    } while (deep < whole->depth);
}

KERNEL void finish_product(const Gemm *whole)
{
    const Epilogue *finish = &whole->epilogue;
    for (size_t r = 0; r < whole->rows; r++) {
        for (size_t c = 0; c < whole->columns; c += LANES) {
            float *cells = whole->out + r * whole->out_stride + c;
            size_t left = whole->columns - c;
            store_some(cells, left,
                       finished(load_some(cells, left), finish,
                                finish->bias ? finish->bias + c : NULL, left,
                                r * whole->out_stride + c));
        }
    }
}
