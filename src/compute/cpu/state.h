/* What the CPU back end's files share. */
#pragma once

#include "base/pool.h"
#include "compute/cpu/kernels.h"

typedef struct {
    Device device;
    const Kernels *kernels;
    Pool *pool;
    float *scratch; /* `scratch_cells` for each thread */
    size_t scratch_cells;
} Cpu;

static inline float *floats(Tensor tensor)
{
    return (float *)tensor.storage + tensor.offset;
}

static inline const Kernels *kernels_of(const Device *device)
{
    return ((const Cpu *)device)->kernels;
}

static inline size_t index_at(Tensor tensor, size_t at)
{
    uint32_t index = 0;
    memcpy(&index, floats(tensor) + at, sizeof index);
    return index;
}

/* The size of about `pieces` equal pieces, in whole units. */
static inline size_t piece_size(size_t size, size_t pieces, size_t unit)
{
    return pieces_of(pieces_of(size, pieces), unit) * unit;
}

/* Before a loop, gives each thread at least this many cells. */
static inline void cpu_reserve_scratch(Cpu *cpu, size_t cells)
{
    if (cells <= cpu->scratch_cells)
        return;
    cpu->scratch_cells = piece_size(cells, 1, CPU_ALIGNMENT / sizeof(float));
    size_t bytes = cpu->scratch_cells * pool_threads(cpu->pool) * sizeof(float);
    free(cpu->scratch);
    cpu->scratch = memset(must_have(aligned_alloc(CPU_ALIGNMENT, bytes)), 0, bytes);
}

static inline float *cpu_scratch(const Cpu *cpu, size_t thread)
{
    return cpu->scratch + thread * cpu->scratch_cells;
}
