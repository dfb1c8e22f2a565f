/* All the CPU kernels for one instruction set. Define the macros that kernel_simd.h lists, include
 * this file, and initialise a CpuKernels with KERNEL_SET(). */
#pragma once

#include "tensor/cpu/kernel_attention.h"
#include "tensor/cpu/kernel_int16.h"
#include "tensor/cpu/kernel_llm.h"
#include "tensor/cpu/kernel_rows.h"
#include "tensor/cpu/kernel_single_query.h"
#include "tensor/cpu/kernel_sparse.h"

#ifndef INT8_KERNELS
#define INT8_KERNELS NULL
#endif

/* In the order of CpuKernels' members. */
#define KERNEL_SET(name)                                                                           \
    {                                                                                              \
        (name), LANES, multiply, SPARSE_KERNEL, apply_epilogue, bias_relu_backward, transpose,     \
            &int16_kernels, INT8_KERNELS, attention, single_query_attention, attention_backward,   \
            layer_norm, layer_norm_backward, add_scaled, adamw, softmax, rms_norm,                 \
            rms_norm_backward, gelu_row, gelu_row_backward, glu, glu_backward, rope                \
    }
