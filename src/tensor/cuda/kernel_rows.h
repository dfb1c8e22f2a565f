/* Kernels that move rows about and add them up. */
#pragma once

#include "tensor/cuda/kernel_reduce.h"

KERNEL void move_rows(MovedRows op)
{
    if (own_row() >= op.rows)
        return;
    size_t named = op.indices[own_row()];
    const float *from = op.from + (op.scatter ? own_row() : named) * op.width;
    float *to = op.to + (op.scatter ? named : own_row()) * op.width;
    for (uint32_t c = LANE; c < op.width; c += WARP)
        to[c] = from[c] + (op.add ? to[c] : 0);
}

/* Each row of a table looks for the rows that came from it, so they are added in one order. */
KERNEL void collect_rows(CollectedRows op)
{
    for (uint32_t left = blockIdx.y * WARP; left < op.width; left += gridDim.y * WARP) {
        uint32_t c = left + LANE;
        float sum = 0;
        bool any = false;
        for (uint32_t first = OWN_WARP * WARP; first < op.count; first += BLOCK) {
            uint32_t found = __ballot_sync(ALL_LANES, first + LANE < op.count &&
                                                          op.indices[first + LANE] == blockIdx.x);
            any = any || found;
            for (; found && c < op.width; found &= found - 1)
                sum += op.from[((size_t)first + (uint32_t)__ffs((int)found) - 1) * op.width + c];
        }
        if (!__syncthreads_or(any))
            return;
        sum = block_lane_sum(sum);
        if (OWN_WARP == 0 && c < op.width)
            op.to[(size_t)blockIdx.x * op.width + c] += sum;
    }
}

KERNEL void mean_rows(MeanRows op)
{
    uint32_t start = op.starts[blockIdx.x];
    uint32_t end = op.starts[blockIdx.x + 1];
    float share = end > start ? 1 / (float)(end - start) : 0;
    float *mean = op.means + (size_t)blockIdx.x * op.width;
    for (uint32_t left = blockIdx.y * WARP; left < op.width; left += gridDim.y * WARP) {
        uint32_t c = left + LANE;
        float sum = 0;
        for (size_t r = start + OWN_WARP; r < end && c < op.width; r += WARPS) {
            if (op.backward)
                op.rows[r * op.width + c] = mean[c] * share;
            else
                sum += op.rows[r * op.width + c];
        }
        if (op.backward)
            continue;
        sum = block_lane_sum(sum);
        if (OWN_WARP == 0 && c < op.width)
            mean[c] = sum * share;
    }
}

KERNEL void sum_parts(SummedParts op)
{
    uint32_t cell = blockIdx.x * WARP + LANE;
    float sum = 0;
    for (size_t part = OWN_WARP; part < op.count && cell < op.cells; part += WARPS)
        sum += op.parts[part * op.cells + cell];
    sum = block_lane_sum(sum);
    if (OWN_WARP == 0 && cell < op.cells)
        *(cell < op.first_cells ? op.first + cell : op.second + (cell - op.first_cells)) += sum;
}
