/* Kernels that treat each cell by itself. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void step_adamw(AdamCells op)
{
    size_t at = own_cell();
    if (at >= op.count)
        return;
    float gradient = op.gradients[at];
    float mean = op.beta1 * op.means[at] + (1 - op.beta1) * gradient;
    float variance = op.beta2 * op.variances[at] + (1 - op.beta2) * gradient * gradient;
    op.values[at] =
        op.values[at] * op.keep - op.pace * mean / (sqrtf(variance) * op.correction + op.epsilon);
    op.means[at] = mean;
    op.variances[at] = variance;
    op.gradients[at] = 0;
}

KERNEL void open_gates(GateCells op)
{
    size_t at = own_cell();
    if (at >= op.count)
        return;
    float x = op.gate[at];
    float in = op.in[at];
    float open =
        1 / (1 + expf(op.gelu ? -GELU_TANH_SCALE * x * (1 + GELU_TANH_CUBIC * x * x) : -x));
    if (!op.of_out) {
        op.out[at] = x * open * in;
        return;
    }
    float slope = op.gelu ? GELU_TANH_SCALE * (1 + 3 * GELU_TANH_CUBIC * x * x) : 1;
    float passed = op.of_out[at] * open;
    op.gate[at] = passed * in * (1 + x * slope * (1 - open));
    op.in[at] = passed * x;
}

/* To the nearest, or else to the even one. What is not a number stays so. */
INLINE uint16_t to_bfloat16(float value)
{
    uint32_t bits = __float_as_uint(value);
    return (uint16_t)(isnan(value) ? 0x7fc0U : (bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

KERNEL void round_rows(RoundedRows op)
{
    const float *from = op.from + (size_t)blockIdx.x * op.width;
    uint16_t *to = op.to + (size_t)blockIdx.x * op.stride;
    for (uint32_t c = threadIdx.x; c < op.stride; c += BLOCK)
        to[c] = to_bfloat16(c < op.width ? from[c] : 0);
}

KERNEL void finish_rows(FinishedRows op)
{
    float *row = op.cells + (size_t)blockIdx.x * op.width;
    for (uint32_t c = threadIdx.x; c < op.width; c += BLOCK) {
        float x = row[c] + (op.bias ? op.bias[c] : 0);
        row[c] = op.gelu ? 0.5F * x * (1 + erff(0.70710678F * x)) : x;
    }
}

KERNEL void turn_rows(TurnedRows op)
{
    if (own_row() >= op.rows)
        return;
    uint32_t half = op.head_width / 2;
    const float *turns = op.turns + own_row() * op.head_width;
    for (uint32_t pair = LANE; pair < op.width / 2; pair += WARP) {
        uint32_t c = pair % half;
        float *cell = op.cells + own_row() * op.width + (2 * pair - c);
        float sine = turns[half + c] * op.direction;
        float first = cell[0];
        float second = cell[half];
        cell[0] = first * turns[c] - second * sine;
        cell[half] = second * turns[c] + first * sine;
    }
}
