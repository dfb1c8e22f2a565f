/* All the kernels, for one kind of vector (see kernel_vectors.h). */
#pragma once

#include "compute/cpu/kernel_attention.h"
#include "compute/cpu/kernel_decoder.h"
#include "compute/cpu/kernel_frozen.h"
#include "compute/cpu/kernel_rows.h"
#include "compute/cpu/kernel_strands.h"

#define KERNEL_SET(name, tuned)                                                                    \
    {                                                                                              \
        (name), (tuned), product, finish_product, sum_gradient, attend, attend_backward, add_norm, \
            add_norm_backward, add_scaled, softmax, adamw, transpose, freeze, frozen_product,      \
            rms_norm, rms_norm_backward, gate, gate_backward, rotate, attend_strand,               \
            attend_strand_backward                                                                 \
    }
