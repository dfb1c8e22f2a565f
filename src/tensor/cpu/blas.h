/* OpenBLAS, loaded when it is first needed and held to one thread, since ours call it. Linking to
 * it would start its threads, and cost their time, in every run of the program. */
#pragma once

#include "tensor/cpu/kernels.h"

/* The name of the kernels that it chose, or NULL if it is not installed. */
const char *blas_kernel(void);
/* Does all of a product but its bias and rectifying. It must be installed. */
void blas_product(const Gemm *product);
