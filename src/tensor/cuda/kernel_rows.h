/* CUDA kernels that move rows and add them up: gather, scatter, pooling and partial sums. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void gather_scatter_kernel(GatherScatterArgs op)
{
    if (warp_row() >= op.rows)
        return;
    size_t index = op.indices[warp_row()];
    const float *from = op.from + (op.scatter ? warp_row() : index) * op.width;
    float *to = op.to + (op.scatter ? index : warp_row()) * op.width;
    for (uint32_t c = LANE; c < op.width; c += WARP)
        to[c] = from[c] + (op.add ? to[c] : 0);
}

/* Each row of the table searches for the tokens that used it, so the sum has a fixed order and
 * needs no atomic additions. */
KERNEL void gather_backward_kernel(GatherBackwardArgs op)
{
    for (uint32_t left = blockIdx.y * WARP; left < op.width; left += gridDim.y * WARP) {
        uint32_t c = left + LANE;
        float sum = 0;
        bool any = false;
        for (uint32_t first = WARP_INDEX * WARP; first < op.count; first += BLOCK) {
            uint32_t found = __ballot_sync(ALL_LANES, first + LANE < op.count &&
                                                          op.indices[first + LANE] == blockIdx.x);
            any = any || found;
            for (; found && c < op.width; found &= found - 1)
                sum += op.from[((size_t)first + (uint32_t)__ffs((int)found) - 1) * op.width + c];
        }
        if (!__syncthreads_or(any))
            return;
        sum = block_lane_sum(sum);
        if (WARP_INDEX == 0 && c < op.width)
            op.to[(size_t)blockIdx.x * op.width + c] += sum;
    }
}

KERNEL void mean_pool_kernel(MeanPoolArgs op)
{
    uint32_t start = op.cu_seqlens[blockIdx.x];
    uint32_t end = op.cu_seqlens[blockIdx.x + 1];
    float inverse_length = end > start ? 1 / (float)(end - start) : 0;
    float *mean = op.means + (size_t)blockIdx.x * op.width;
    for (uint32_t left = blockIdx.y * WARP; left < op.width; left += gridDim.y * WARP) {
        uint32_t c = left + LANE;
        float sum = 0;
        for (size_t r = start + WARP_INDEX; r < end && c < op.width; r += WARPS) {
            if (op.backward)
                op.rows[r * op.width + c] = mean[c] * inverse_length;
            else
                sum += op.rows[r * op.width + c];
        }
        if (op.backward)
            continue;
        sum = block_lane_sum(sum);
        if (WARP_INDEX == 0 && c < op.width)
            mean[c] = sum * inverse_length;
    }
}

KERNEL void sum_partials_kernel(SumPartialsArgs op)
{
    uint32_t at = blockIdx.x * WARP + LANE;
    float sum = 0;
    for (size_t partial = WARP_INDEX; partial < op.count && at < op.size; partial += WARPS)
        sum += op.partials[partial * op.size + at];
    sum = block_lane_sum(sum);
    if (WARP_INDEX == 0 && at < op.size)
        *(at < op.first_size ? op.first + at : op.second + (at - op.first_size)) += sum;
}
