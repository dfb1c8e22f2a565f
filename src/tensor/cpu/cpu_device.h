/* What the CPU back end's files share. Each of them turns some operations' tensors into plain
 * arrays for the kernels (kernels.h), and divides large operations among the threads. */
#pragma once

#include "tensor/cpu/kernels.h"
#include "util/thread_pool.h"

typedef struct {
    Device device;
    BackendOps ops; /* what `device.ops` points to */
    const CpuKernels *kernels;
    ThreadPool *pool;
    float *scratch; /* `scratch_size` floats for each thread */
    size_t scratch_size;
    float *quantized; /* the input of the last packed product, in `quantized_size` words */
    size_t quantized_size;
    Device **workers; /* for each thread, or NULL until BackendOps.worker is asked for it */
} CpuDevice;

static inline CpuDevice *cpu_of(Device *device)
{
    return (CpuDevice *)device;
}

static inline const CpuKernels *kernels_of(Device *device)
{
    return cpu_of(device)->kernels;
}

static inline float *floats(Tensor tensor)
{
    return (float *)tensor.storage + tensor.offset;
}

static inline float *row_of(Tensor tensor, size_t row)
{
    return floats(tensor) + row * tensor.columns;
}

/* One element of a tensor of indices. */
static inline size_t index_at(Tensor tensor, size_t position)
{
    uint32_t index = 0;
    memcpy(&index, floats(tensor) + position, sizeof index);
    return index;
}

/* The size of one of about `chunks` equal chunks of `size`, rounded up to a multiple of `unit`. */
static inline size_t chunk_size(size_t size, size_t chunks, size_t unit)
{
    return ceil_div(ceil_div(size, chunks), unit) * unit;
}

/* Call before a parallel loop, to give each thread at least `size` floats of aligned scratch. */
void cpu_reserve_scratch(CpuDevice *cpu, size_t size);

/* Gives `quantized` room for at least `size` words. */
void cpu_reserve_quantized(CpuDevice *cpu, size_t size);

static inline float *cpu_scratch(const CpuDevice *cpu, size_t thread)
{
    return cpu->scratch + thread * cpu->scratch_size;
}

/* Each file fills in its own part of the table. */
void cpu_add_attention_ops(BackendOps *ops);
void cpu_add_linear_ops(BackendOps *ops);
void cpu_add_packed_ops(BackendOps *ops);
void cpu_add_row_ops(BackendOps *ops);
