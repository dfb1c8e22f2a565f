/* The kernels' own source, compiled for the host with CUDA's words spelt in C. */
#include "tests/cuda/threads.h"

#include <math.h>

#define threadIdx thread_index
#define blockIdx block_index
#define gridDim grid_size

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are CUDA's
#define __device__
#define __forceinline__ inline
#define __shared__ static /* blocks run one at a time, and ASan guards each such array */
#define __syncthreads() ((void)block_barrier(false, __LINE__))
#define __syncthreads_or(vote) block_barrier(vote, __LINE__)
#define __syncwarp() ((void)warp_exchange((LaneData){0}))
#define __threadfence() ((void)0)
#define __ldcg(address) (*(address))
#define __popc __builtin_popcount
#define __expf(x) expf(x)

static uint32_t atomicInc(uint32_t *counter, uint32_t last)
{
    uint32_t old = *counter;
    *counter = old >= last ? 0 : old + 1;
    return old;
}

static uint32_t __float_as_uint(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float __shfl_xor_sync(uint32_t lanes UNUSED, float value, int apart)
{
    return warp_exchange((LaneData){.floats = {value}})[threadIdx.x % 32 ^ (unsigned)apart]
        .floats[0];
}

static uint32_t __ballot_sync(uint32_t lanes UNUSED, bool vote)
{
    const LaneData *votes = warp_exchange((LaneData){vote});
    uint32_t all = 0;
    for (uint32_t lane = 0; lane < 32; lane++)
        all |= votes[lane].word << lane;
    return all;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "tensor/cuda/kernels.cu"

static void warp_mma(Fragment *sums, Fragment a, RightFragment b, bool mirrored UNUSED)
{
    const LaneData *lanes = warp_exchange(
        (LaneData){.floats = {a.at[0][0], a.at[0][1], a.at[1][0], a.at[1][1], b.at[0], b.at[1]}});
    const LaneData *rows = &lanes[LANE - LANE % ROW_LANES];
    for (uint32_t c = 0; c < 2; c++) {
        const LaneData *column = &lanes[(size_t)fragment_column(c) * ROW_LANES];
        for (size_t i = 0; i < ROW_LANES; i++) {
            const float *left = rows[i].floats;
            const float *right = column[i].floats + 4;
            sums->at[0][c] += left[0] * right[0] + left[1] * right[1];
            sums->at[1][c] += left[2] * right[0] + left[3] * right[1];
        }
    }
}

#define DEFINE_CALL(name, Arguments)                                                               \
    static void call_##name(const void *arguments)                                                 \
    {                                                                                              \
        name(*(const Arguments *)arguments);                                                       \
    }
EACH_KERNEL(DEFINE_CALL)

#define ENTRY(name, Arguments) {(void (*)(void))(name), call_##name, sizeof(Arguments)},

const HostKernel *host_kernel(const void *address)
{
    static const HostKernel kernels[] = {EACH_KERNEL(ENTRY)};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        if ((const void *)kernels[i].address == address)
            return &kernels[i];
    return NULL;
}
