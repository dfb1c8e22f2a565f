/* What the CPU back end's files share. */
#pragma once

#include "tensor/cpu/kernels.h"
#include "util/thread_pool.h"

typedef struct {
    Device device;
    const CpuKernels *kernels;
    ThreadPool *pool;
    float *scratch; /* `scratch_cells` for each thread */
    size_t scratch_size;
} CpuDevice;

static inline float *floats(Tensor tensor)
{
    return (float *)tensor.storage + tensor.offset;
}

static inline const CpuKernels *kernels_of(const Device *device)
{
    return ((const CpuDevice *)device)->kernels;
}

static inline size_t index_at(Tensor tensor, size_t at)
{
    uint32_t index = 0;
    memcpy(&index, floats(tensor) + at, sizeof index);
    return index;
}

/* The size of about `pieces` equal pieces, in whole units. */
static inline size_t chunk_size(size_t size, size_t pieces, size_t unit)
{
    return ceil_div(ceil_div(size, pieces), unit) * unit;
}

/* Before a loop, gives each thread at least this many cells. */
static inline void cpu_reserve_scratch(CpuDevice *cpu, size_t cells)
{
    if (cells <= cpu->scratch_size)
        return;
    cpu->scratch_size = chunk_size(cells, 1, CPU_ALIGNMENT / sizeof(float));
    size_t bytes = cpu->scratch_size * thread_pool_size(cpu->pool) * sizeof(float);
    free(cpu->scratch);
    cpu->scratch = memset(abort_if_null(aligned_alloc(CPU_ALIGNMENT, bytes)), 0, bytes);
}

static inline float *cpu_scratch(const CpuDevice *cpu, size_t thread)
{
    return cpu->scratch + thread * cpu->scratch_size;
}
