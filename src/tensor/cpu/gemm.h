/* General matrix multiplication (GEMM) in 32-bit floats on the CPU. Chooses between our kernels and
 * OpenBLAS, and divides the output into blocks for the threads. The result does not depend on the
 * number of threads. tests/bench/gemm.c measures both paths at the sizes that occur. */
#pragma once

#include "tensor/cpu/kernels.h"
#include "util/thread_pool.h"

typedef enum { GEMM_OWN_KERNELS, GEMM_BLAS, GEMM_SPARSE } GemmPath;

/* The faster of the dense paths. The choice is never timed, so one machine always gives the same
 * results. */
GemmPath gemm_choose_path(const CpuKernels *kernels, const Gemm *gemm);

/* Multiplies by the chosen path, and waits. */
void gemm_run(const CpuKernels *kernels, ThreadPool *pool, const Gemm *gemm);
/* The same by a given path. GEMM_SPARSE has the conditions of CpuKernels.sparse_gemm. */
void gemm_run_by(GemmPath path, const CpuKernels *kernels, ThreadPool *pool, const Gemm *gemm);
