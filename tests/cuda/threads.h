/* A GPU's threads on the host: one block at a time, and each thread of it a coroutine.
 *
 * A thread runs until it must wait, and a warp runs on until the whole block must, so a missing
 * barrier gives a wrong result every time rather than now and then. Blocks take their warps and
 * lanes upwards and downwards in turn. Threads that do not all meet at a barrier or a shuffle end
 * the program. */
#pragma once

#include "util/compat.h"

typedef struct {
    unsigned x, y, z;
} Triple;

extern Triple thread_index, block_index, grid_size;

/* __syncthreads_or(): returns whether any thread of the block voted true. `barrier_id` tells one
 * barrier in the source from another. */
bool block_barrier(bool vote, int barrier_id);

/* What one lane hands to the others of its warp. */
typedef union {
    uint32_t word;
    float floats[6];
} LaneData;

/* For shuffles, ballots and tensor cores: each lane gives its data, and gets all the warp's. They
 * are valid until the warp's next exchange. */
const LaneData *warp_exchange(LaneData data);

typedef struct {
    void (*address)(void);
    void (*call)(const void *arguments);
    size_t size; /* of the arguments */
} HostKernel;

/* NULL if no kernel has that address. */
const HostKernel *host_kernel(const void *address);

/* Runs a kernel over the whole grid. Only one thread may call this at a time. */
void threads_run(const HostKernel *kernel, Triple grid, const void *arguments);
