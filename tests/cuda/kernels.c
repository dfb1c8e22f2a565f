/* The kernels' own source, compiled for the host with CUDA's words spelt in C. */
#include "tests/cuda/threads.h"

#define threadIdx thread_index
#define blockIdx block_index
#define gridDim grid_size

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the names are CUDA's
#define __device__
#define __forceinline__ inline
#define __shared__ static /* blocks run one at a time, and ASan guards each such array */
#define __syncthreads() ((void)block_barrier(false, __LINE__))
#define __syncthreads_or(vote) block_barrier(vote, __LINE__)
#define __ffs __builtin_ffs

static uint32_t __float_as_uint(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float __shfl_xor_sync(uint32_t lanes UNUSED, float value, int apart)
{
    memcpy(&value, &warp_exchange(__float_as_uint(value))[threadIdx.x % 32 ^ (unsigned)apart],
           sizeof value);
    return value;
}

static uint32_t __ballot_sync(uint32_t lanes UNUSED, bool vote)
{
    const uint32_t *votes = warp_exchange(vote);
    uint32_t all = 0;
    for (uint32_t lane = 0; lane < 32; lane++)
        all |= votes[lane] << lane;
    return all;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "tensor/cuda/kernels.cu"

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
