/* CUDA kernels that need no reduction: AdamW, activations, rounding, bias and RoPE. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void adamw_kernel(AdamWArgs op)
{
    size_t at = thread_element();
    if (at >= op.count)
        return;
    float gradient = op.gradients[at];
    float mean = op.beta1 * op.first_moments[at] + (1 - op.beta1) * gradient;
    float variance = op.beta2 * op.second_moments[at] + (1 - op.beta2) * gradient * gradient;
    op.values[at] = op.values[at] * op.decay_factor -
                    op.step_size * mean / (sqrtf(variance) * op.correction + op.epsilon);
    op.first_moments[at] = mean;
    op.second_moments[at] = variance;
    op.gradients[at] = 0;
}

/* The standard normal distribution function. */
INLINE float normal_cdf(float x)
{
    return 0.5F * (1 + erff(0.70710678F * x));
}

KERNEL void gelu_kernel(GeluArgs op)
{
    size_t at = thread_element();
    if (at >= op.count)
        return;
    float x = op.in[at];
    if (op.gradient)
        op.gradient[at] *= normal_cdf(x) + 0.39894228F * x * expf(-0.5F * x * x);
    else
        op.out[at] = x * normal_cdf(x);
}

KERNEL void glu_kernel(GluArgs op)
{
    size_t at = thread_element();
    if (at >= op.count)
        return;
    float x = op.gate[at];
    float up = op.up[at];
    float sigmoid =
        1 / (1 + expf(op.gelu ? -GELU_TANH_SCALE * x * (1 + GELU_TANH_CUBIC * x * x) : -x));
    if (!op.d_out) {
        op.out[at] = x * sigmoid * up;
        return;
    }
    float slope = op.gelu ? GELU_TANH_SCALE * (1 + 3 * GELU_TANH_CUBIC * x * x) : 1;
    float d_scaled = op.d_out[at] * sigmoid;
    op.gate[at] = d_scaled * up * (1 + x * slope * (1 - sigmoid));
    op.up[at] = d_scaled * x;
}

/* Rounds to the nearest, and ties to even. A NaN stays a NaN. */
INLINE uint16_t to_bfloat16(float value)
{
    uint32_t bits = __float_as_uint(value);
    return (uint16_t)(isnan(value) ? 0x7fc0U : (bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

KERNEL void to_bfloat16_kernel(ToBfloat16Args op)
{
    uint16_t *to = op.to + (size_t)blockIdx.x * op.stride;
    for (uint32_t first = threadIdx.x; first < op.stride; first += ROW_LOADS * BLOCK) {
        float values[ROW_LOADS];
        load_row(values, op.from + (size_t)blockIdx.x * op.width, first, BLOCK, op.width);
        UNROLLED
        for (uint32_t n = 0; n < ROW_LOADS; n++)
            if (first + n * BLOCK < op.stride)
                to[first + n * BLOCK] = to_bfloat16(values[n]);
    }
}

KERNEL void bias_gelu_kernel(BiasGeluArgs op)
{
    float *row = op.data + (size_t)blockIdx.x * op.width;
    for (uint32_t first = threadIdx.x; first < op.width; first += ROW_LOADS * BLOCK) {
        float values[ROW_LOADS];
        float biases[ROW_LOADS];
        load_row(values, row, first, BLOCK, op.width);
        load_row(biases, op.bias, first, BLOCK, op.bias ? op.width : 0);
        UNROLLED
        for (uint32_t n = 0; n < ROW_LOADS; n++) {
            float x = values[n] + biases[n];
            if (first + n * BLOCK < op.width)
                row[first + n * BLOCK] = op.gelu ? x * normal_cdf(x) : x;
        }
    }
}

KERNEL void rope_kernel(RopeArgs op)
{
    if (warp_row() >= op.rows)
        return;
    uint32_t half = op.head_dim / 2;
    const float *cos_sin = op.cos_sin + warp_row() * op.head_dim;
    for (uint32_t pair = LANE; pair < op.width / 2; pair += WARP) {
        uint32_t c = pair % half;
        float *pair_start = op.data + warp_row() * op.width + (2 * pair - c);
        float sine = cos_sin[half + c] * op.direction;
        float first = pair_start[0];
        float second = pair_start[half];
        pair_start[0] = first * cos_sin[c] - second * sine;
        pair_start[half] = second * cos_sin[c] + first * sine;
    }
}
