#include "tensor/cpu/gemm.h"

#include "tensor/cpu/blas.h"
#include "tensor/cpu/cpu_device.h"

enum {
    BLAS_MIN_SIDE = 256,
    PORTABLE_BLAS_MIN_SIDE = 32,
    AVX512_BLAS_MIN_WORK = 1 << 29, /* multiplications */
};

enum {
    MIN_THREAD_WORK = 1 << 19, /* multiplications that are worth another thread */
    CACHED_ROWS = 384,         /* rows of `a` that stay in the L2 cache while panels of `b` pass */
    BLAS_BLOCK_ROWS = 512,
    BLAS_BLOCK_COLUMNS = 384,
    ROW_MULTIPLE = 12, /* of a block, so that tiles of 4 or 6 rows fill it */
};

/* A product whose output is cut into blocks, which are numbered row by row. */
typedef struct {
    const CpuKernels *kernels;
    const Gemm *whole;
    GemmPath path;
    size_t block_rows, block_columns;
    size_t blocks_across;
} BlockedGemm;

static void run_block(size_t index, size_t thread UNUSED, void *data)
{
    const BlockedGemm *blocked = data;
    size_t row = index / blocked->blocks_across * blocked->block_rows;
    size_t column = index % blocked->blocks_across * blocked->block_columns;
    Gemm block = *blocked->whole;
    block.a.data += row * block.a.row_stride;
    block.b.data += column * block.b.column_stride;
    block.out += row * block.out_stride + column;
    block.rows = MIN(block.rows - row, blocked->block_rows);
    block.columns = MIN(block.columns - column, blocked->block_columns);
    if (block.epilogue.bias)
        block.epilogue.bias += column;
    block.epilogue.mask.seed += (uint32_t)(row * block.out_stride + column);
    if (blocked->path == GEMM_OWN_KERNELS) {
        blocked->kernels->gemm(&block);
        return;
    }
    if (blocked->path == GEMM_SPARSE)
        blocked->kernels->sparse_gemm(&block);
    else
        blas_gemm(&block);
    if (block.epilogue.bias || block.epilogue.relu)
        blocked->kernels->epilogue(&block);
}

/* The thresholds for AVX2 and AVX-512 are about where OpenBLAS overtakes our kernels in
 * tests/bench/gemm.c. The portable kernels are tuned for no processor, and keep only small sizes.
 */
GemmPath gemm_choose_path(const CpuKernels *kernels, const Gemm *gemm)
{
    size_t shortest_side = MIN(MIN(gemm->rows, gemm->columns), gemm->depth);
    if (kernels->lanes < AVX2_LANES)
        return shortest_side >= PORTABLE_BLAS_MIN_SIDE ? GEMM_BLAS : GEMM_OWN_KERNELS;
    if (shortest_side < BLAS_MIN_SIDE)
        return GEMM_OWN_KERNELS;
    if (kernels->lanes == AVX512_LANES &&
        gemm->rows * gemm->columns * gemm->depth < AVX512_BLAS_MIN_WORK)
        return GEMM_OWN_KERNELS;
    /* An OpenBLAS that is older than the processor falls back to narrower vectors, and loses. */
    return blas_lanes() >= kernels->lanes ? GEMM_BLAS : GEMM_OWN_KERNELS;
}

void gemm_run_by(GemmPath path, const CpuKernels *kernels, ThreadPool *pool, const Gemm *gemm)
{
    if (gemm->rows == 0 || gemm->columns == 0)
        return;
    /* OpenBLAS may sum in another order when the sizes change, so its blocks must not depend on the
     * threads. Our kernels sum each element in one order however the output is cut. */
    size_t down = ceil_div(gemm->rows, BLAS_BLOCK_ROWS);
    size_t across = ceil_div(gemm->columns, BLAS_BLOCK_COLUMNS);
    if (path != GEMM_BLAS) {
        size_t threads =
            MIN(thread_pool_size(pool), gemm->rows * gemm->columns * gemm->depth / MIN_THREAD_WORK);
        down = ceil_div(gemm->rows, CACHED_ROWS);
        across = MIN(ceil_div(MAX(threads, 1), down), ceil_div(gemm->columns, MAX_PANEL));
        down = MAX(down, ceil_div(threads, across));
    }
    BlockedGemm blocked = {.kernels = kernels,
                           .whole = gemm,
                           .path = path,
                           .block_rows = chunk_size(gemm->rows, down, ROW_MULTIPLE),
                           .block_columns = chunk_size(gemm->columns, across, MAX_PANEL)};
    blocked.blocks_across = ceil_div(gemm->columns, blocked.block_columns);
    thread_pool_run(pool, ceil_div(gemm->rows, blocked.block_rows) * blocked.blocks_across,
                    run_block, &blocked);
}

void gemm_run(const CpuKernels *kernels, ThreadPool *pool, const Gemm *gemm)
{
    gemm_run_by(gemm_choose_path(kernels, gemm), kernels, pool, gemm);
}
