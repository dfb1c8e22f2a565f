/* What all CUDA kernels share: a thread's place in the grid, loads, and reductions (sums and
 * maxima). Every thread of a warp must call a warp_ function, and every thread of a block a block_
 * function.
 */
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
#define WARP_INDEX (threadIdx.x / WARP)
#define MINUS_INFINITY (-1e30F) /* finite, so that subtracting it from itself gives 0 */

/* For a grid with a thread for each element. */
INLINE size_t thread_element(void)
{
    return (size_t)blockIdx.x * BLOCK + threadIdx.x;
}

/* For a grid with a warp for each row. */
INLINE size_t warp_row(void)
{
    return (size_t)blockIdx.x * WARPS + WARP_INDEX;
}

enum { ROW_LOADS = 8 }; /* elements that a thread loads at once, so that their latencies overlap */

/* A thread's elements of a row, `step` apart from column `first` on; zeros beyond `width`. */
INLINE void load_row(float elements[ROW_LOADS], const float *row, uint32_t first, uint32_t step,
                     uint32_t width)
{
    UNROLLED
    for (uint32_t n = 0; n < ROW_LOADS; n++)
        elements[n] = first + n * step < width ? (row + first)[(size_t)n * step] : 0;
}

INLINE float combine(float a, float b, bool maximum)
{
    return maximum ? fmaxf(a, b) : a + b;
}

/* Reduces over each group of `lanes` neighbouring lanes, a power of two. The whole warp calls it.
 */
INLINE float lanes_combine(float value, int lanes, bool maximum)
{
    UNROLLED
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, distance), maximum);
    return value;
}

INLINE float warp_sum(float value)
{
    return lanes_combine(value, WARP, false);
}

/* Reduces over the threads that have the same lane in each of the block's warps. */
INLINE float block_lane_combine(float value, bool maximum)
{
    __shared__ float by_warp[WARPS][WARP];
    __syncthreads();
    by_warp[WARP_INDEX][LANE] = value;
    __syncthreads();
    value = by_warp[0][LANE];
    UNROLLED
    for (int warp = 1; warp < WARPS; warp++)
        value = combine(value, by_warp[warp][LANE], maximum);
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

INLINE float block_max(float value)
{
    return lanes_combine(block_lane_combine(value, true), WARP, true);
}

/* What dropout multiplies the element `index` by; see dropout.h. */
INLINE float dropout_factor(DropoutMask mask, size_t index)
{
    uint32_t hash = mask.seed + (uint32_t)index;
    hash = (hash ^ (hash >> 16)) * DROPOUT_HASH_1;
    hash = (hash ^ (hash >> 15)) * DROPOUT_HASH_2;
    return hash >= mask.threshold ? mask.scale : 0;
}
