/* All the kernels, compiled together. */
#include "tensor/cuda/kernel_attention.h"
#include "tensor/cuda/kernel_elementwise.h"
#include "tensor/cuda/kernel_gemm.h"
#include "tensor/cuda/kernel_norms.h"
#include "tensor/cuda/kernel_rows.h"
