/* All the CUDA kernels, as one translation unit for nvcc. kernels.h lists them. */
#include "tensor/cuda/kernel_attention.h"
#include "tensor/cuda/kernel_elementwise.h"
#include "tensor/cuda/kernel_gemm.h"
#include "tensor/cuda/kernel_norms.h"
#include "tensor/cuda/kernel_rows.h"
