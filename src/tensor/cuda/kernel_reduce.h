/* What the threads of a block do together. All of a warp must call a warp_ function, and all of a
 * block a block_ one. */
#pragma once

#include "tensor/cuda/kernels.h"

#include <math.h>

#define INLINE static __device__ __forceinline__
#ifdef __CUDACC__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

#define ALL_LANES 0xffffffffU
#define LANE (threadIdx.x % WARP)
#define OWN_WARP (threadIdx.x / WARP)
#define LOWEST (-1e30F) /* stands for minus infinity, and can be taken from itself */

INLINE size_t own_cell(void)
{
    return (size_t)blockIdx.x * BLOCK + threadIdx.x;
}

INLINE size_t own_row(void)
{
    return (size_t)blockIdx.x * WARPS + OWN_WARP;
}

INLINE float combine(float a, float b, bool largest)
{
    return largest ? fmaxf(a, b) : a + b;
}

INLINE float warp_combine(float value, bool largest)
{
    UNROLLED
    for (int apart = WARP / 2; apart > 0; apart /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, apart), largest);
    return value;
}

INLINE float warp_sum(float value)
{
    return warp_combine(value, false);
}

/* Over the threads that have this one's lane. */
INLINE float block_lane_combine(float value, bool largest)
{
    __shared__ float each[WARPS][WARP];
    __syncthreads();
    each[OWN_WARP][LANE] = value;
    __syncthreads();
    value = each[0][LANE];
    UNROLLED
    for (int warp = 1; warp < WARPS; warp++)
        value = combine(value, each[warp][LANE], largest);
    return value;
}

INLINE float block_lane_sum(float value)
{
    return block_lane_combine(value, false);
}

INLINE float block_sum(float value)
{
    return warp_sum(block_lane_sum(value));
}

INLINE float block_largest(float value)
{
    return warp_combine(block_lane_combine(value, true), true);
}

/* What dropout multiplies a cell by. */
INLINE float mask_factor(DropoutMask mask, size_t cell)
{
    uint32_t hash = mask.seed + (uint32_t)cell;
    hash = (hash ^ (hash >> 16)) * DROPOUT_HASH_1;
    hash = (hash ^ (hash >> 15)) * DROPOUT_HASH_2;
    return hash >= mask.threshold ? mask.scale : 0;
}
