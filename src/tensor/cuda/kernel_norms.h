/* Kernels that scale a row by what is in it: the norms and the softmax. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void norm_rows(NormedRows op)
{
    if (own_row() >= op.rows)
        return;
    size_t first = own_row() * op.width;
    float *normal = op.normal + first;
    float sum = 0;
    for (uint32_t c = LANE; c < op.width; c += WARP) {
        normal[c] = op.in[first + c] + normal[c] * mask_factor(op.mask, first + c);
        sum += normal[c];
    }
    float mean = warp_sum(sum) / (float)op.width;
    float squares = 0;
    for (uint32_t c = LANE; c < op.width; c += WARP)
        squares += (normal[c] - mean) * (normal[c] - mean);
    float scale = 1 / sqrtf(warp_sum(squares) / (float)op.width + op.epsilon);
    if (LANE == 0)
        op.scales[own_row()] = scale;
    for (uint32_t c = LANE; c < op.width; c += WARP) {
        normal[c] = (normal[c] - mean) * scale;
        op.out[first + c] = normal[c] * op.gain[c] + op.bias[c];
    }
}

KERNEL void norm_slabs_backward(NormedSlabs op)
{
    const uint32_t width = op.norm.width;
    size_t top = (size_t)blockIdx.x * SLAB;
    size_t end = MIN(top + SLAB, op.norm.rows);
    float *part = op.parts + (size_t)blockIdx.x * 2 * width;
    for (uint32_t c = threadIdx.x; c < width; c += BLOCK) {
        float of_gain = 0;
        float of_bias = 0;
        for (size_t r = top; r < end; r++) {
            of_gain += op.of_out[r * width + c] * op.norm.normal[r * width + c];
            of_bias += op.of_out[r * width + c];
        }
        part[c] = of_gain;
        part[width + c] = of_bias;
    }
    __syncthreads();
    for (size_t r = top + OWN_WARP; r < end; r += WARPS) {
        const float *normal = op.norm.normal + r * width;
        float *gradient = op.of_out + r * width;
        float sum = 0;
        float along = 0;
        for (uint32_t c = LANE; c < width; c += WARP) {
            sum += gradient[c] * op.norm.gain[c];
            along += gradient[c] * op.norm.gain[c] * normal[c];
        }
        float mean = warp_sum(sum) / (float)width;
        float slope = warp_sum(along) / (float)width;
        for (uint32_t c = LANE; c < width; c += WARP) {
            gradient[c] =
                (gradient[c] * op.norm.gain[c] - mean - normal[c] * slope) * op.norm.scales[r];
            op.of_branch[r * width + c] = gradient[c] * mask_factor(op.norm.mask, r * width + c);
        }
    }
}

KERNEL void rms_rows(RmsRows op)
{
    size_t first = (size_t)blockIdx.x * op.width;
    const float *in = op.in + first;
    float *out = op.out + first;
    float squares = 0;
    float along = 0;
    for (uint32_t c = threadIdx.x; c < op.width; c += BLOCK) {
        squares += in[c] * in[c];
        along += op.of_out ? op.of_out[first + c] * op.gain[c] * in[c] : 0;
    }
    float scale = 1 / sqrtf(block_sum(squares) / (float)op.width + op.epsilon);
    float slope = op.of_out ? block_sum(along) * scale * scale / (float)op.width : 0;
    for (uint32_t c = threadIdx.x; c < op.width; c += BLOCK)
        out[c] = op.of_out ? out[c] + (op.of_out[first + c] * op.gain[c] - in[c] * slope) * scale
                           : in[c] * scale * op.gain[c];
}

KERNEL void entropy_rows(EntropyRows op)
{
    float *row = op.logits + (size_t)blockIdx.x * op.classes;
    uint32_t label = op.labels ? op.labels[blockIdx.x] : UINT32_MAX;
    float each = op.smoothing / (float)op.classes;
    float top = LOWEST;
    float expected = 0; /* the logits, weighted by the smoothed label */
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK) {
        top = fmaxf(top, row[c]);
        expected += (each > 0 ? each * row[c] : 0) + (c == label ? (1 - op.smoothing) * row[c] : 0);
    }
    top = block_largest(top);
    expected = block_sum(expected);
    float powers = 0;
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK)
        powers += expf(row[c] - top);
    powers = block_sum(powers);
    float weight = op.weight * (op.emphases ? op.emphases[blockIdx.x] : 1);
    for (uint32_t c = threadIdx.x; c < op.classes; c += BLOCK)
        row[c] =
            weight * (expf(row[c] - top) / powers - each - (c == label ? 1 - op.smoothing : 0));
    if (op.labels && threadIdx.x == 0)
        op.losses[blockIdx.x] = weight * (top - expected + logf(powers));
}
