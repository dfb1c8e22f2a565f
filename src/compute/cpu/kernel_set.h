/* All the kernels, for one kind of vector (see kernel_vectors.h). */
#pragma once

#include "compute/cpu/kernel_attention.h"
#include "compute/cpu/kernel_frozen.h"
#include "compute/cpu/kernel_rows.h"

#define KERNEL_SET(name, tuned)                                                                    \
    {                                                                                              \
        (name), (tuned), product, finish_product, sum_gradient, attend, attend_backward, add_norm, \
            add_norm_backward, add_scaled, softmax, adamw, freeze, frozen_product                  \
    }
