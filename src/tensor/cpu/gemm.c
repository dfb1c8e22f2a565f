#include "tensor/cpu/gemm.h"

#include "tensor/cpu/blas.h"
#include "tensor/cpu/cpu_device.h"

enum {
    LARGE_SIDE = 256,        /* a product with two sides longer than this is large */
    MIN_SHARE = 1 << 19,     /* multiplications that are worth another thread */
    ROWS_IN_THE_CACHE = 384, /* of a, while the panels of b go by */
    BLAS_ROWS = 512,
    BLAS_COLUMNS = 384,
};

typedef struct {
    const CpuKernels *kernels;
    const Gemm *whole;
    bool by_blas;
    size_t rows, columns; /* of a piece */
    size_t across;        /* pieces */
} Division;

static void run_piece(size_t index, size_t thread UNUSED, void *data)
{
    const Division *division = data;
    size_t row = index / division->across * division->rows;
    size_t column = index % division->across * division->columns;
    Gemm piece = *division->whole;
    piece.a.data += row * piece.a.row_stride;
    piece.b.data += column * piece.b.column_stride;
    piece.out += row * piece.out_stride + column;
    piece.rows = MIN(piece.rows - row, division->rows);
    piece.columns = MIN(piece.columns - column, division->columns);
    piece.epilogue.bias = piece.epilogue.bias ? piece.epilogue.bias + column : NULL;
    piece.epilogue.mask.seed += (uint32_t)(row * piece.out_stride + column);
    if (!division->by_blas) {
        division->kernels->gemm(&piece);
        return;
    }
    blas_product(&piece);
    if (piece.epilogue.bias || piece.epilogue.relu)
        division->kernels->epilogue(&piece);
}

static bool suits_blas(const CpuKernels *kernels, const Gemm *product)
{
    size_t least = kernels->tuned ? LARGE_SIDE + 1 : 32;
    return product->rows >= least && product->columns >= least && product->depth >= least &&
           blas_kernel();
}

void gemm_run(const CpuKernels *kernels, ThreadPool *pool, const Gemm *product)
{
    if (product->rows == 0 || product->columns == 0)
        return;
    Division division = {
        .kernels = kernels, .whole = product, .by_blas = suits_blas(kernels, product)};
    /* Our kernels sum each cell in one order however the work is cut. OpenBLAS need not, so its
     * pieces do not depend on the threads. */
    size_t down = ceil_div(product->rows, division.by_blas ? BLAS_ROWS : ROWS_IN_THE_CACHE);
    size_t across = ceil_div(product->columns, BLAS_COLUMNS);
    if (!division.by_blas) {
        size_t shares = MIN(thread_pool_size(pool),
                            product->rows * product->columns * product->depth / MIN_SHARE);
        across = MIN(ceil_div(MAX(shares, 1), down), ceil_div(product->columns, MAX_PANEL));
        down = MAX(down, ceil_div(shares, across));
    }
    division.rows = chunk_size(product->rows, down, 12);
    division.columns = chunk_size(product->columns, across, MAX_PANEL);
    division.across = ceil_div(product->columns, division.columns);
    thread_pool_run(pool, ceil_div(product->rows, division.rows) * division.across, run_piece,
                    &division);
}
