#include "compute/cpu/products.h"

#include "compute/cpu/blas.h"
#include "compute/cpu/state.h"

enum {
    LARGE_SIDE = 256,        /* a product with two sides longer than this is large */
    LEAST_SHARE = 1 << 19,   /* multiplications that are worth another thread */
    ROWS_IN_THE_CACHE = 384, /* of a, while the panels of b go by */
    BLAS_ROWS = 512,
    BLAS_COLUMNS = 384,
};

typedef struct {
    const Kernels *kernels;
    const Product *whole;
    bool by_blas;
    size_t rows, columns; /* of a piece */
    size_t across;        /* pieces */
} Division;

static void run_piece(size_t index, size_t thread UNUSED, void *data)
{
    const Division *division = data;
    size_t row = index / division->across * division->rows;
    size_t column = index % division->across * division->columns;
    Product piece = *division->whole;
    piece.a.cells += row * piece.a.row;
    piece.b.cells += column * piece.b.column;
    piece.out += row * piece.out_row + column;
    piece.rows = MIN(piece.rows - row, division->rows);
    piece.columns = MIN(piece.columns - column, division->columns);
    piece.finish.bias = piece.finish.bias ? piece.finish.bias + column : NULL;
    piece.finish.mask.seed += (uint32_t)(row * piece.out_row + column);
    if (!division->by_blas) {
        division->kernels->product(&piece);
        return;
    }
    blas_product(&piece);
    if (piece.finish.bias || piece.finish.rectify)
        division->kernels->finish(&piece);
}

static bool suits_blas(const Kernels *kernels, const Product *product)
{
    size_t least = kernels->tuned ? LARGE_SIDE + 1 : 32;
    return product->rows >= least && product->columns >= least && product->depth >= least &&
           blas_kernel();
}

void product_run(const Kernels *kernels, Pool *pool, const Product *product)
{
    if (product->rows == 0 || product->columns == 0)
        return;
    Division division = {
        .kernels = kernels, .whole = product, .by_blas = suits_blas(kernels, product)};
    /* Our kernels sum each cell in one order however the work is cut. OpenBLAS need not, so its
     * pieces do not depend on the threads. */
    size_t down = pieces_of(product->rows, division.by_blas ? BLAS_ROWS : ROWS_IN_THE_CACHE);
    size_t across = pieces_of(product->columns, BLAS_COLUMNS);
    if (!division.by_blas) {
        size_t shares = MIN(pool_threads(pool),
                            product->rows * product->columns * product->depth / LEAST_SHARE);
        across = MIN(pieces_of(MAX(shares, 1), down), pieces_of(product->columns, WIDEST_PANEL));
        down = MAX(down, pieces_of(shares, across));
    }
    division.rows = piece_size(product->rows, down, 12);
    division.columns = piece_size(product->columns, across, WIDEST_PANEL);
    division.across = pieces_of(product->columns, division.columns);
    pool_run(pool, pieces_of(product->rows, division.rows) * division.across, run_piece, &division);
}
