/* All the kernels, for one kind of vector (see kernel_simd.h). */
#pragma once

#include "tensor/cpu/kernel_attention.h"
#include "tensor/cpu/kernel_cached_attention.h"
#include "tensor/cpu/kernel_llm.h"
#include "tensor/cpu/kernel_packed.h"
#include "tensor/cpu/kernel_rows.h"

#define KERNEL_SET(name, tuned)                                                                    \
    {                                                                                              \
        (name), (tuned), product, finish_product, sum_gradient, attend, attend_backward, add_norm, \
            add_norm_backward, add_scaled, softmax, adamw, transpose, freeze, frozen_product,      \
            rms_norm, rms_norm_backward, gate, gate_backward, rotate, attend_strand,               \
            attend_strand_backward                                                                 \
    }
