/* Matrix products by OpenBLAS's cblas_sgemm(). OpenBLAS is held to one thread, because the callers
 * divide the work among threads of their own. gemm.h decides which products come here. */
#pragma once

#include "tensor/cpu/kernels.h"

/* The processor type whose kernels OpenBLAS chose, such as "Haswell". */
const char *blas_core_name(void);

enum { BASELINE_LANES = 4, AVX2_LANES = 8, AVX512_LANES = 16 };
/* The floats in a vector of those kernels: one of the three numbers above. */
size_t blas_lanes(void);

/* Computes the product and honours `epilogue.add`, but applies no bias, ReLU or dropout. */
void blas_gemm(const Gemm *gemm);
