/* Divides a matrix product among threads, and between our kernels and OpenBLAS. */
#pragma once

#include "tensor/cpu/kernels.h"
#include "util/thread_pool.h"

void gemm_run(const CpuKernels *kernels, ThreadPool *pool, const Gemm *product);
