/* CUDA kernels that move rows and add them up: copy, gather, scatter, pooling and partial sums. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void copy_kernel(CopyArgs op)
{
    if (thread_element() < op.count)
        op.to[thread_element()] = op.from[thread_element()];
}

KERNEL void gather_scatter_kernel(GatherScatterArgs op)
{
    size_t at = thread_element();
    size_t row = at / op.width;
    if (row >= op.rows)
        return;
    size_t indexed = (size_t)op.indices[row] * op.width + (at - row * op.width);
    float *to = &op.to[op.scatter ? indexed : at];
    *to = op.from[op.scatter ? at : indexed] + (op.add ? *to : 0);
}

/* How many indices, and how many partial sums, a thread loads at once. */
enum { SEARCH_LOADS = 8, SUM_LOADS = 20 };

/* Lists in `rows` the warp's share of the tokens from `first` on whose index is the block's row.
 * Returns how many there are. */
INLINE uint32_t warp_find_tokens(const GatherBackwardArgs *op, uint32_t first, uint32_t *rows)
{
    uint32_t indices[SEARCH_LOADS];
    UNROLLED
    for (uint32_t n = 0; n < SEARCH_LOADS; n++) {
        uint32_t token = first + n * BLOCK + threadIdx.x;
        indices[n] = token < op->count ? op->indices[token] : UINT32_MAX;
    }
    uint32_t count = 0;
    __syncwarp(); /* other lanes may still be reading the last list */
    UNROLLED
    for (uint32_t n = 0; n < SEARCH_LOADS; n++) {
        uint32_t found = __ballot_sync(ALL_LANES, indices[n] == blockIdx.x);
        if (indices[n] == blockIdx.x)
            rows[count + (uint32_t)__popc(found & ((1U << LANE) - 1))] =
                first + n * BLOCK + threadIdx.x;
        count += (uint32_t)__popc(found);
    }
    __syncwarp();
    return count;
}

/* Each row of the table searches for the tokens that used it, so the sum has a fixed order and
 * needs no atomic additions. */
KERNEL void gather_backward_kernel(GatherBackwardArgs op)
{
    __shared__ uint32_t found[WARPS][SEARCH_LOADS * WARP];
    for (uint32_t left = blockIdx.y * WARP; left < op.width; left += gridDim.y * WARP) {
        uint32_t c = MIN(left + LANE, op.width - 1);
        float sum = 0;
        bool any = false;
        for (uint32_t first = 0; first < op.count; first += SEARCH_LOADS * BLOCK) {
            uint32_t count = warp_find_tokens(&op, first, found[WARP_INDEX]);
            any = any || count > 0;
            for (uint32_t i = 0; i < count; i += SEARCH_LOADS) {
                UNROLLED
                for (uint32_t n = 0; n < SEARCH_LOADS; n++) {
                    float value =
                        op.from[(size_t)found[WARP_INDEX][MIN(i + n, count - 1)] * op.width + c];
                    sum += i + n < count ? value : 0;
                }
            }
        }
        if (!__syncthreads_or(any))
            return;
        sum = block_lane_sum(sum);
        if (WARP_INDEX == 0 && left + LANE < op.width)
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
    uint32_t count = at < op.size ? op.count : 0;
    for (uint32_t first = WARP_INDEX; first < count; first += SUM_LOADS * WARPS) {
        UNROLLED
        for (uint32_t n = 0; n < SUM_LOADS; n++) {
            uint32_t partial = first + n * WARPS;
            sum += partial < count ? op.partials[(size_t)partial * op.size + at] : 0;
        }
    }
    sum = block_lane_sum(sum);
    if (WARP_INDEX == 0 && at < op.size)
        *(at < op.first_size ? op.first + at : op.second + (at - op.first_size)) += sum;
}
